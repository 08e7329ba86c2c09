// Sixteen bytes are cheaper to keep together than to spread over the lanes, also through built-ins.
// RUN: BYTES simd=avx2
// BYTES-NOT: extractelement <{{[0-9]+}} x i8>
// BYTES: zext <[[N:[0-9]+]] x i8> {{.*}} to <[[N]] x i16>
// BYTES: store <[[N]] x i8>
kernel void k(global uchar16 *pixels)
{
    size_t i = get_global_id(0);
    pixels[i] = convert_uchar16_sat(convert_ushort16(pixels[i]) * (ushort)3);
}
