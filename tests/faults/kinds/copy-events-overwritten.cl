kernel void gather_rows(global const int *in, global int *out) {
    local int rows[3][32];
    event_t filled = 0;
    for (int row = 0; row < in[3]; row++)
        if (FIXED)
            filled = async_work_group_copy(rows[row], in + 32 * row, 32, filled);
        else
            filled = async_work_group_copy(rows[row], in + 32 * row, 32, 0); // FAULT
    wait_group_events(1, &filled);
    out[get_global_id(0)] = rows[2][get_local_id(0)];
}
