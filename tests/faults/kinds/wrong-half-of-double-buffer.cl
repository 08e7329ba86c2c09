kernel void sum_tiles(global const int *in, global int *out) {
    local int one[32], other[32];
    local int *ready = one, *coming = other;
    int sum = 0, count = in[3];
    event_t now = async_work_group_copy(ready, in, 32, 0);
    for (int t = 0; t < count; t++) {
        event_t next = async_work_group_copy(coming, in + 32 * (t + 1), 32, 0);
        wait_group_events(1, &now);
        sum += (FIXED ? ready : coming)[get_local_id(0)]; // FAULT
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *used = ready;
        ready = coming, coming = used, now = next;
    }
    wait_group_events(1, &now);
    out[get_global_id(0)] = sum;
}
