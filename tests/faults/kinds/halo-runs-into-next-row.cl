kernel void differences(global const int *in, global int *out) {
    local int tile[9][FIXED ? 9 : 8];
    int i = get_local_id(0), x = i % 8, y = i / 8;
    tile[y][x] = in[i];
    if (FIXED ? x == 7 : y == 7) tile[y + !FIXED][x + FIXED] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[y][x + 1] - tile[y][x]; // FAULT
}
