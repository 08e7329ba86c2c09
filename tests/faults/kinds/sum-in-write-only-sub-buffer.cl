kernel void prefix_sums(global const int *in, global int *sums) {
    int i = get_global_id(0);
    sums[i] = 0;
    for (int k = 0; k <= i; k++) sums[i] += in[k]; // FAULT
}
