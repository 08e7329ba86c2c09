// A loop along a private row gets a copy without checks, which stays in lanes. What it stores goes
// straight to the next iteration.
// RUN: ROW until=hoist_checks simd=avx2 options=-DSTEP=1
// ROW: tests:
// ROW: %iterations = phi i64
// ROW-NOT: belay.alone
// A stride that only the launch knows leaves the loop as it is.
// RUN: STRIDED until=hoist_checks simd=avx2 options=-DSTEP=step
// STRIDED-NOT: tests:
kernel void k(global int *out, global const int *costs, int n, int step)
{
    int row[64] = {get_global_id(0)};
    for (int i = 0; i < n; i++)
        for (int j = 1; j < n; j += STEP)
            row[j] = min(row[j] + costs[j], row[j - 1] + costs[j + n]);
    out[get_global_id(0)] = row[n - 1];
}
