// Pixels of three bytes that are treated alike are never taken apart.
// RUN: ALIKE until=promote_narrow simd=avx2 local=8,1,1 options=-DORDER=xyz
// ALIKE: call <32 x i8> @llvm.umax.v32i8
// RUN: SWAPPED until=promote_narrow simd=avx2 local=8,1,1 options=-DORDER=zyx
// SWAPPED-NOT: @llvm.umax.v32i8
kernel void k(global uchar *out, global const uchar *one, global const uchar *other)
{
    size_t i = get_global_id(0);
    vstore3(max(vload3(i, one), vload3(i, other).ORDER), i, out);
}
