// Arithmetic, and then a float addition by compare-and-swap for some work-items or all.
//? WHO x<0 get_local_id(0)==0 true
//? PLACE 0 id%1024
//! global 16384
//! local 64
//! tolerance 1e-3
//! in float 16384 any
//! inout float 16384+1024 zeros
//! scalar int 100
static void add(volatile global float *sum, float term) {
    union { uint bits; float real; } seen, expected, next;
    seen.real = *sum;
    do {
        expected.real = seen.real;
        next.real = expected.real + term;
        seen.bits = atomic_cmpxchg((volatile global uint *)sum, expected.bits, next.bits);
    } while (seen.bits != expected.bits);
}
kernel void $KERNEL(global const float *in, global float *out, int steps) {
    size_t id = get_global_id(0);
    float x = in[id];
    for (int k = 0; k < steps; k++)
        x = 0.9f * x + 0.1f / (1 + x * x);
    out[1024 + id] = x;
    if ($WHO)
        add(out + $PLACE, x);
}
