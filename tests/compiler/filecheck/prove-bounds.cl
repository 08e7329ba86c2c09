// The low bit of an access's fourth operand drops its check: 0x30202 is checked, 0x30203 is not.
// RUN: WITHIN until=prove_bounds local=64,1,1 options=-DSIZE=64
// WITHIN: @belay.store.i32({{.*}}@object.tile, {{.*}}, i32 197123,
// RUN: SHORT until=prove_bounds local=64,1,1 options=-DSIZE=63
// SHORT: @belay.store.i32({{.*}}@object.tile, {{.*}}, i32 197122,
kernel void k(void)
{
    local int tile[SIZE];
    tile[get_local_id(0)] = 1;
}
