// A quotient always gets an error. A sum gets one unless it is exact.
// RUN: ROUNDS kernel=rounds until=jitter_rounding jitter=64
// ROUNDS-LABEL: define {{.*}} @rounds(
// ROUNDS: [[QUOTIENT:%.*]] = fdiv float
// ROUNDS: [[WORSE:%.*]] = fmul float [[QUOTIENT]],
// ROUNDS: [[SUM:%.*]] = fadd float [[WORSE]],
// ROUNDS: select i1 %{{.*}}, float [[SUM]], float
kernel void rounds(global float *out, float a, float b)
{
    *out = a / b + b;
}

// RUN: EXACT kernel=exact until=jitter_rounding jitter=64
// EXACT-LABEL: define {{.*}} @exact(
// EXACT-NOT: fmul
// EXACT: ret void
kernel void exact(global float *out, float a, float b)
{
    *out = fmax(floor(a), -b);
}
