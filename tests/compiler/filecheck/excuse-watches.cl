// A store to the work-item's own element of a tile needs no watch. One that its neighbour shares keeps
// it. Whether a buffer's elements are shared depends on the launch.
// RUN: OWN until=settle_shadow flags=0x7d local=64,1,1 options=-DPLACE=get_local_id(0)
// OWN-NOT: @belay.watch.i32({{.*}}@object.tile,
// OWN: @belay.watch.i32({{.*}}@object.out, {{.*}}, i1 %
// RUN: SHARED until=settle_shadow flags=0x7d local=64,1,1 options=-DPLACE=get_local_id(0)/2
// SHARED: @belay.watch.i32({{.*}}@object.tile, {{.*}}, i1 false,
kernel void k(global const int *in, global int *out)
{
    local int tile[64];
    tile[PLACE] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}
