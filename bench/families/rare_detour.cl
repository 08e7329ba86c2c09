// Arithmetic, and a kind of code that suits no lanes on a path that is seldom or never taken.
//? DETOUR lock exchange sieve print
//! global 16384
//! local 64
//! tolerance 1e-3
//! in float 16384 any
//! inout int 4 zeros
//! out float 16384 zeros
//! scalar int 100
static void lock(volatile global int *shared, float x) {
    while (atomic_xchg(shared, 1))
        ;
    shared[1] += (int)x;
    atomic_xchg(shared, 0);
}
static void exchange(volatile global int *shared, float x) {
    volatile global float *sum = (volatile global float *)shared;
    while ((x = atomic_xchg(sum, atomic_xchg(sum, 0.0f) + x)) != 0.0f)
        ;
}
static void sieve(volatile global int *shared, float x) {
    uchar marks[16384] = {0};
    for (int step = 2 - (int)x; step < 128; step++)
        for (int at = 2 * step; at < 16384; at += step)
            marks[at] = 1;
    shared[2] = marks[shared[3] & 16383];
}
static void print(volatile global int *shared, float x) { printf("%f %d\n", x, *shared); }
kernel void $KERNEL(global const float *in, global int *shared, global float *out, int steps) {
    float x = in[get_global_id(0)];
    for (int k = 0; k < steps; k++)
        x = 0.9f * x + 0.1f / (1 + x * x);
    out[get_global_id(0)] = x;
    if (x < 0)
        $DETOUR(shared, x);
}
