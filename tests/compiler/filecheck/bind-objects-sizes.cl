// A short dimension of a regrouped launch is a constant. The size of a vendor's group says nothing
// about the global size.
// RUN: SHORT until=reassociate local=3,0,1 flags=0x80d
// SHORT: call cc{{[0-9]+}} void @belay.store.i32({{.*}}, i32 3)
// RUN: VENDOR portable=0 local=3,1,1 flags=0x1d
// VENDOR: get_global_size(0)
kernel void k(global int *out)
{
    *out = get_global_size(0);
}
