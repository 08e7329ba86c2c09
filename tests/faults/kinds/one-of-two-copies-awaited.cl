void fetch(local int *low, local int *high, global const int *in, event_t *events) {
    events[0] = async_work_group_copy(low, in, 32, 0);
    events[1] = async_work_group_copy(high, in + 32, 32, 0);
}

kernel void add_halves(global const int *in, global int *out) {
    local int low[32], high[32];
    event_t events[2];
    int i = get_local_id(0);
    fetch(low, high, in, events);
    wait_group_events(FIXED ? 2 : 1, events);
    out[i] = low[i] + high[i]; // FAULT
    if (!FIXED) wait_group_events(1, events + 1);
}
