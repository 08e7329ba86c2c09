// A state of four rows whose components change places between rounds.
//? T uint4 ulong4 ushort4
//! global 4096
//! in $T 4*4096 any
//! out $T 4096 zeros
//! scalar int 100
kernel void $KERNEL(global const $T *in, global $T *out, int rounds) {
    size_t i = get_global_id(0);
    $T a = in[4 * i], b = in[4 * i + 1], c = in[4 * i + 2], d = in[4 * i + 3];
    for (int k = 0; k < rounds; k++) {
        a += b, d = rotate(d ^ a, ($T)(9));
        c += d, b = rotate(b ^ c, ($T)(13));
        b = b.yzwx, c = c.zwxy, d = d.wxyz;
    }
    out[i] = a ^ b ^ c ^ d;
}
