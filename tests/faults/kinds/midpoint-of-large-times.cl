kernel void middle(global int *seconds) {
    int start = 1700000000, end = start + seconds[get_global_id(0)];
    seconds[get_global_id(0)] = FIXED ? hadd(start, end) : (start + end) / 2; // FAULT
}
