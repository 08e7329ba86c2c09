// Sixteen chains of two values need 32 registers. So the first eight finish before the rest start.
// RUN: MANY until=schedule_chains simd=avx2 local=8,1,1 options=-DT=float16
// MANY: phi float
// MANY-COUNT-64: fmul
// MANY-NEXT: fdiv
// MANY-COUNT-7: fdiv
// MANY-COUNT-64: fmul
// Eight chains fit.
// RUN: FEW until=schedule_chains simd=avx2 local=8,1,1 options=-DT=float8
// FEW: phi float
// FEW-COUNT-64: fmul
// FEW-COUNT-8: fdiv
// FEW-NOT: fmul
#define TWICE(step) step step
kernel void k(global T *out, int n)
{
    T x = out[0], y = get_global_id(0);
    for (int i = 0; i < n; i++) {
        TWICE(TWICE(x *= y; y *= x;))
        x /= y;
        TWICE(TWICE(TWICE(x += y; y += x;)))
    }
    out[get_global_id(0)] = x;
}
