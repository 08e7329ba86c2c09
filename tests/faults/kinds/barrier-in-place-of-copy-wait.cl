kernel void sum_tiles(global const int *in, global int *out) {
    local int tile[32];
    int sum = 0;
    for (int start = 0; start < 128; start += 32) {
        event_t filled = async_work_group_copy(tile, in + start, 32, 0);
        if (FIXED) wait_group_events(1, &filled);
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[31 - get_local_id(0)]; // FAULT
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!FIXED) wait_group_events(1, &filled);
    }
    out[get_global_id(0)] = sum;
}
