// Only a loop that gets nowhere by itself counts its iterations.
// RUN: WAITS kernel=waits until=count_spins
// RUN: WORKS kernel=works until=count_spins
// WAITS: call {{.*}} @belay.spin{{.*}}(i32 0,
// WAITS: call {{.*}} @belay.spin
// WAITS: call {{.*}} @belay.spin{{.*}}(i32 0,
// WAITS: call {{.*}} @belay.spin
// WAITS: call {{.*}} @belay.spin{{.*}}(i32 0,
// WAITS: call {{.*}} @belay.spin
kernel void waits(volatile global int *flag, volatile global int *lock, global int *out)
{
    int spins = 0;
    for (int seen = *flag; seen < 5; seen = *flag)
        spins++;
    out[0] = spins;
    while (atomic_cmpxchg(lock, 0, 1)) {}
    local int count;
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!get_local_id(0))
            count = atomic_or(flag, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (count < 9);
}

// WORKS: define
// WORKS-NOT: @belay.spin
kernel void works(volatile global int *found, global int *queue, global uchar *marks, uint x)
{
    while (!*found)
        if ((x = x * 69069 + 1) == 7)
            *found = 1;
    while (atomic_inc(queue) < 1000) {}
    while (*found < 1000)
        *found += 1;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < queue[1]; i++)
            if (!marks[i] && marks[i + 1]) {
                marks[i] = 1;
                has_grown = true;
            }
    }
}
