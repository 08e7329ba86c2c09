// Rounds of additions, rotations and exclusive ors on four words, as in a stream cipher.
//? T uchar ushort uint ulong uchar16 ushort8 ushort16 uint2 uint4 uint8 uint16 ulong2 ulong4 ulong8
//! global 65536/$T_BYTES
//! in $T 4*65536/$T_BYTES any
//! out $T 65536/$T_BYTES zeros
//! scalar int 200
kernel void $KERNEL(global const $T *in, global $T *out, int rounds) {
    size_t i = get_global_id(0), n = get_global_size(0);
    $T a = in[i], b = in[i + n], c = in[i + 2 * n], d = in[i + 3 * n];
    for (int k = 0; k < rounds; k++) {
        a += b, d = rotate(($T)(d ^ a), ($T)(5));
        c += d, b = rotate(($T)(b ^ c), ($T)(3));
    }
    out[i] = a ^ b ^ c ^ d;
}
