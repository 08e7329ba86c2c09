event_t fetch(local int *to, global const int *from, event_t earlier) {
    return async_work_group_copy(to, from, 32, earlier);
}

kernel void chained(global const int *in, global int *out) {
    local int rows[128];
    int i = get_local_id(0);
    event_t all = 0;
    for (int row = 0; row < in[2]; row++) all = fetch(rows + 32 * row, in + 32 * row, all);
    fetch(rows + 64, in + 64, all);
    rows[96 + i] = 0;
    wait_group_events(1, &all);
    out[i] = rows[i] + rows[32 + i] + rows[64 + i] + rows[96 + i];
}

kernel void listed(global const int *in, global int *out) {
    local int rows[4][32];
    event_t events[4];
    int count = in[3], sum = 0;
    for (int row = 0; row < count; row++) events[row] = fetch(rows[row], in + 32 * row, 0);
    wait_group_events(1, events + count - 1);
    sum += rows[count - 1][get_local_id(0)];
    wait_group_events(count - 1, events);
    for (int row = 0; row < count - 1; row++) sum += rows[row][get_local_id(0)];
    out[get_local_id(0)] = sum;
}

kernel void interleaved(global const int *in, global int *out) {
    local int even[32], odd[32];
    int i = get_local_id(0);
    even[i] = in[i], odd[i] = in[32 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t first = async_work_group_strided_copy(out, even, 32, 3, 0);
    event_t second = async_work_group_strided_copy(out + 1, odd, 32, 3, 0);
    out[3 * i + 2] = even[i] + odd[i];
    if (in[1] > 0) {
        wait_group_events(1, &second);
        wait_group_events(1, &first);
        return;
    }
    wait_group_events(1, &first);
    wait_group_events(1, &second);
}
