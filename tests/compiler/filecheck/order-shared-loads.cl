// RUN: STEP until=order_shared_loads step=32 flags=37
// RUN: ANY until=order_shared_loads flags=37
// Only what another work-item may write has to be loaded in its place.
// STEP: call {{.*}}@belay.load.i32(ptr @object.in
// STEP: call {{.*}}@belay.volatile_load.i32(ptr @object.tile
// STEP: call {{.*}}@belay.volatile_load.i32(ptr @object.out
// ANY-NOT: volatile_load
kernel void k(global int *out, global const int *in, local int *tile)
{
    int t = get_local_id(0);
    tile[t] = in[t];
    int other = tile[t ^ 1];
    out[t] += other;
}
