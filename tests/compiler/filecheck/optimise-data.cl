// Unrolling lets an array go into registers only if no index depends on data.
// RUN: COUNTED until=reassociate options=-DAT=i
// COUNTED-NOT: call {{.*}}(ptr {{.*}}@object.few
// RUN: LOADED until=reassociate options=-DAT=i+in[0]
// LOADED: = phi i32
// LOADED: call cc{{[0-9]+}} void @belay.store.i32(ptr {{.*}}@object.few
kernel void k(global int *out, global int *in)
{
    int few[200];
    for (int i = 0; i < 200; i++)
        few[AT] = in[i] / 3 * in[i + 1];
    out[0] = few[7] + few[199];
}
