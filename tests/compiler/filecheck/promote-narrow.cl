// Bytes that come from ints and go back to ints are never packed.
// RUN: WIDE until=promote_narrow simd=avx2 options=-DT=int
// WIDE-NOT: trunc <
// WIDE: call <{{[0-9]+}} x i32> @llvm.umax
// WIDE-NOT: trunc <
// Bytes that come from memory and go back there stay bytes.
// RUN: NARROW until=promote_narrow simd=avx2 options=-DT=uchar
// NARROW: call <{{[0-9]+}} x i8> @llvm.umax
kernel void k(global T *data, global const T *other)
{
    size_t i = get_global_id(0);
    data[i] = max((uchar)data[i], (uchar)other[i]);
}
