// A counter that starts at an id comes to start at 0, unless its step differs between work-items.
// RUN: SHARED until=rebase_counters options=-DSTEP=64
// SHARED: phi i32 {{.*}}[ 0,
// RUN: OWN until=rebase_counters options=-DSTEP=get_global_id(1)
// OWN: phi i32
// OWN-NOT: [ 0,
kernel void k(global int *out, int n)
{
    for (int i = get_global_id(0); i < n; i += (int)STEP)
        out[i] = 1;
}
