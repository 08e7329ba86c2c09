kernel void reverse(global const int *in, global int *out) {
    local int tile[32];
    global const int *mine = in + 32 * get_group_id(0);
    event_t filled = async_work_group_copy(tile, mine, 32, 0); // FAULT
    if (FIXED || mine[0] < 32) wait_group_events(1, &filled);
    if (mine[0] < 32) out[get_global_id(0)] = tile[31 - get_local_id(0)];
}
