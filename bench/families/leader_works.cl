// One work-item of each group does a long serial job between barriers.
//? T int float
//! global 131072
//! local 128
//! tolerance 1e-4
//! in $T 131072 any
//! out $T 131072 zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    local $T line[128];
    line[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        for (int k = 1; k < 128; k++)
            line[k] += line[k - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = line[get_local_id(0)];
}
