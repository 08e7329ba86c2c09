// Lanes lie along the dimension in which memory is contiguous. A lock stays on the scalar path.
// RUN: COLUMNS until=plan_lanes
// COLUMNS: k: vector path, {{.*}} along dimension 1
// RUN: LOCK until=plan_lanes kernel=lock
// LOCK: lock: scalar path, because {{.*}} lock
// Drawing from a work queue, or polling between barriers, waits for nobody.
// RUN: DRAWS until=plan_lanes kernel=draws
// DRAWS: draws: vector path
// RUN: MEETS until=plan_lanes kernel=meets
// MEETS: meets: vector path
// Nor does an update that is tried again until it succeeds, unless success is not enough.
// RUN: RETRIES until=plan_lanes kernel=retries
// RETRIES: retries: vector path
// RUN: CARRIES until=plan_lanes kernel=carries options=-cl-std=CL3.0
// CARRIES: carries: vector path
// RUN: EXCHANGES until=plan_lanes kernel=exchanges
// EXCHANGES: exchanges: vector path
// RUN: INSISTS until=plan_lanes kernel=insists
// INSISTS: insists: scalar path, because {{.*}} lock
// RUN: ROAMS until=plan_lanes kernel=roams
// ROAMS: roams: scalar path, because {{.*}} large private array
// A long vector that all work-items share is not transposed.
// RUN: SHARES until=plan_lanes kernel=shares
// SHARES: shares: vector path
kernel void k(global int *cells, int width)
{
    cells[get_global_id(0) * width + get_global_id(1)]++;
}

kernel void lock(global int *flag)
{
    while (atomic_xchg(flag, 1))
        ;
    atomic_xchg(flag, 0);
}

kernel void draws(global int *next, local int *done, int count)
{
    for (int job; (job = atomic_inc(next)) < count;)
        done[job] = 1;
}

kernel void meets(volatile local int *is_changed, global int *cells)
{
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        *is_changed = cells[get_global_id(0)]--;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (*is_changed);
}

kernel void roams(global int *steps)
{
    char marks[20000];
    for (int at = steps[get_global_id(0)]; at < 20000; at += 3)
        marks[at] = 1;
    steps[get_global_id(0)] = marks[steps[0]];
}

kernel void shares(global float *data, constant float16 *factors)
{
    float16 all = *factors;
    data[get_global_id(0)] *= all.s0 + all.sf;
}

kernel void retries(volatile global int *sums, int count)
{
    for (int i = 0; i < count; i++) {
        volatile global int *sum = sums + (get_global_id(0) ^ i);
        int seen;
        do
            seen = *sum;
        while (atomic_cmpxchg(sum, seen, as_int(as_float(seen) + i)) != seen);
    }
}

#if __OPENCL_C_VERSION__ >= 300
kernel void carries(global atomic_float *sum, float term)
{
    float seen = 0;
    while (!atomic_compare_exchange_weak(sum, &seen, seen + term))
        ;
}
#endif

kernel void exchanges(global float *sum, float term)
{
    while ((term = atomic_xchg(sum, atomic_xchg(sum, 0.0f) + term)) != 0.0f)
        ;
}

kernel void insists(volatile global int *flag)
{
    int seen;
    do
        seen = *flag;
    while ((seen == 1) | (atomic_cmpxchg(flag, seen, 1) != seen));
    atomic_xchg(flag, 0);
}
