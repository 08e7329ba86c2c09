// Accesses that can race are watched, and a store's value goes along. An argument that is only read
// is left alone, and so is local memory while nobody writes it.
// RUN: APART until=instrument_races flags=0x6d options=-DFLAGS=CLK_LOCAL_MEM_FENCE
// APART-NOT: @belay.watch
// APART: [[VALUE:%.*]] = call cc{{[0-9]+}} i32 @belay.load.i32({{.*}}@object.
// APART: @belay.watch.i32({{.*}}@object.tile, {{.*}}, i32 [[VALUE]])
// APART: @belay.barrier
// APART-NOT: @belay.watch
// APART: @belay.load.i32({{.*}}@object.tile,
// APART: @belay.watch.i32(
// RUN: CONTESTED until=instrument_races flags=0x6d options=-DFLAGS=CLK_GLOBAL_MEM_FENCE
// CONTESTED: @belay.barrier
// CONTESTED: @belay.watch.i1({{.*}}@object.tile,
// RUN: PLAIN until=instrument_races options=-DFLAGS=0
// PLAIN-NOT: @belay.watch
kernel void k(global const int *in, global int *out)
{
    local int tile[64];
    tile[get_local_id(0)] = in[get_global_id(0)];
    barrier(FLAGS);
    out[get_global_id(0)] = tile[0];
}
