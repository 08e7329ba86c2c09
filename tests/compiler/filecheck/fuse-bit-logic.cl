// A majority is one instruction, also inside a sum. Without ternary logic, or with four inputs, it stays.
// RUN: FUSED simd=avx512 options=-DLAST=b
// FUSED: call <16 x i32> @llvm.x86.avx512.pternlog.d.512({{.*}}, i32 232)
// RUN: OLDER simd=avx2 options=-DLAST=b
// OLDER-NOT: pternlog
// RUN: FOUR simd=avx512 options=-DLAST=d
// FOUR-NOT: pternlog
kernel void k(global uint *out, global const uint *in)
{
    size_t i = get_global_id(0);
    uint a = in[i], b = in[i + 1], c = in[i + 2], d = in[i + 3];
    out[i] = a + d + ((a & b) | (c & (a ^ LAST)));
}
