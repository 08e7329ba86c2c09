// Sixteen bytes are cheaper to keep together than to spread over the lanes. The built-ins, which
// take them one by one, become whole vectors again.
// RUN: BYTES simd=avx2
// BYTES-NOT: extractelement <16 x i8>
// BYTES: zext <16 x i8> {{.*}} to <16 x i16>
// BYTES: store <16 x i8>
kernel void k(global uchar16 *pixels)
{
    size_t i = get_global_id(0);
    pixels[i] = convert_uchar16_sat(convert_ushort16(pixels[i]) * (ushort)3);
}
