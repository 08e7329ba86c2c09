// RUN: FUSED kernel=sum until=settle_rounding simd=avx2
// FUSED-LABEL: define {{.*}} @sum(
// FUSED: call float @llvm.fma.f32
// RUN: APART kernel=sum until=settle_rounding simd=sse
// APART-LABEL: define {{.*}} @sum(
// APART: fmul float
// APART-NEXT: fadd float
kernel void sum(global float *out, float a, float b)
{
    *out = *out * a + b;
}

// Only fast maths lets a product be fused with a later statement, or a divisor be inverted.
// RUN: STRICT kernel=loose until=settle_rounding simd=avx2
// STRICT-LABEL: define {{.*}} @loose(
// STRICT: fdiv float %{{.*}}, 3.0
// STRICT-NEXT: fsub float
// RUN: LOOSE kernel=loose until=settle_rounding simd=avx2 options=-cl-fast-relaxed-math
// LOOSE-LABEL: define {{.*}} @loose(
// LOOSE-NOT: {{fdiv|reassoc|contract}}
// LOOSE: call float @llvm.fma.f32(float %{{.*}}, float 0x3FD5555560000000,
// LOOSE-NOT: reassoc
// LOOSE: ret void
kernel void loose(global float *out, float a)
{
    float third = *out / 3;
    *out = third - a;
}
