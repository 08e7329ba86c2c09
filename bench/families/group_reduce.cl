// A tree of additions in local memory.
//? T int float double float4
//? LOCAL 16 256
//! global 131072
//! local $LOCAL
//! tolerance 1e-4
//! in $T 131072 any
//! out $T 131072/$LOCAL zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    local $T sums[$LOCAL];
    int id = get_local_id(0);
    sums[id] = in[get_global_id(0)];
    for (int step = 1; step < $LOCAL; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % (2 * step) == 0)
            sums[id] += sums[id + step];
    }
    if (!id)
        out[get_group_id(0)] = sums[0];
}
