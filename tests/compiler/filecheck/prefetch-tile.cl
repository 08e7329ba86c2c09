// A group that loads a tile fetches the tile beside it.
// RUN: TILE until=widen local=16,16,1
// TILE: call void @llvm.prefetch
// The CPU follows a few rows by itself.
// RUN: FLAT until=widen local=16,2,1
// FLAT-NOT: llvm.prefetch
kernel void k(global float *data, int n)
{
    local float tile[16][16];
    int x = get_local_id(0), y = get_local_id(1), at = get_global_id(1) * n + get_global_id(0);
    tile[y][x] = data[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[at] = tile[y][15 - x];
}
