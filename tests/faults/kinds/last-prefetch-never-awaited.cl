kernel void sum_tiles(global const int *in, global int *out) {
    local int tiles[2][32];
    event_t events[2];
    int sum = 0, count = in[3];
    events[0] = async_work_group_copy(tiles[0], in, 32, 0);
    for (int t = 0; t < count; t++) {
        if (!FIXED || t + 1 < count)
            events[~t & 1] = async_work_group_copy(tiles[~t & 1], in + 32 * (t + 1), 32, 0); // FAULT
        wait_group_events(1, &events[t & 1]);
        sum += tiles[t & 1][get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
