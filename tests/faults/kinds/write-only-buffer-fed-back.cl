kernel void advance(global int *even, global int *odd, int step) {
    global int *from = step % 2 ? odd : even, *to = step % 2 ? even : odd;
    int4 now = vload4(get_global_id(0), from); // FAULT
    vstore4(now + 1, get_global_id(0), to);
}
