// Random numbers: a 64-bit generator drives a walk with normally distributed steps.
//! param N 32768 128
//! global N
//! local 64
//! out float N zeros
//! scalar int 64
//! tolerance 1e-4
static float next_unit(ulong *state) {
    ulong old = *state;
    *state = old * 6364136223846793005UL + 1442695040888963407UL;
    uint bits = rotate((uint)(((old >> 18) ^ old) >> 27), (uint)(old >> 59));
    return ((bits >> 8) + 0.5f) * 0x1p-24f;
}

__kernel void monte_carlo(__global float *payoffs, int steps) {
    ulong state = get_global_id(0) * 0x9e3779b97f4a7c15UL + 1;
    float price = 100.0f, total = 0.0f;
    for (int step = 0; step < steps; step++) {
        float radius = sqrt(-2.0f * log(next_unit(&state)));
        price *= exp(0.02f * radius * cos(2.0f * M_PI_F * next_unit(&state)));
        total += price;
    }
    payoffs[get_global_id(0)] = fmax(total / steps - 100.0f, 0.0f);
}
