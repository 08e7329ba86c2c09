kernel void send(global const int *in, global int *out) {
    local int staged[32];
    int i = get_local_id(0);
    staged[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t sent = async_work_group_copy(out, staged, 32, 0);
    if (FIXED) wait_group_events(1, &sent);
    staged[i] = 0; // FAULT
    if (!FIXED) wait_group_events(1, &sent);
}
