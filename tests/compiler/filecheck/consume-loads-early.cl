// Each term of an unrolled sum is added before the next is loaded.
// RUN: SUM until=consume_loads_early
// SUM-COUNT-3: call cc{{[0-9]+}} float @belay.load
// SUM-NOT: @belay.load
// SUM: = fadd
// SUM-NEXT: call cc{{[0-9]+}} float @belay.load
// SUM-NOT: @belay.load
// SUM: = fadd
// A step that would free no register stays where it is.
// RUN: KEPT until=consume_loads_early kernel=kept
// KEPT: @belay.store
// KEPT: fmul
kernel void k(global const float *in, global float *out, int pitch)
{
    int x = get_global_id(0);
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            sum += in[dy * pitch + x + dx];
    out[x] = sum;
}

kernel void kept(global const float *in, global float *out)
{
    int x = get_global_id(0);
    float value = in[x];
    out[2 * x] = value;
    out[2 * x + 1] = value * value;
}
