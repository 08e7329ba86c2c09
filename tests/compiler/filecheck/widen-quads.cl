// Four components go to memory by shuffles within 128 bits, which LLVM must not merge with the one
// that orders the results.
// RUN: STORE until=widen simd=avx2
// STORE-COUNT-4: @llvm.arithmetic.fence
// STORE: store <{{[0-9]+}} x float>
kernel void k(global float4 *out, global float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * (float4)(1, 2, 3, 4);
}
