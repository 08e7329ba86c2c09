// A hash with eight words of state and a schedule of sixteen.
//? T uint ulong uint4 uint8 uint16 ulong2 ulong4
//? LOCAL 1 64
//! global 16384/$T_BYTES
//! local $LOCAL
//! in $T 16*16384/$T_BYTES any
//! out $T 16384/$T_BYTES zeros
//! scalar int 12
#define SPIN(x, n) rotate(x, ($T)(n))
kernel void $KERNEL(global const $T *in, global $T *out, int blocks) {
    size_t id = get_global_id(0);
    $T w[16], s[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int i = 0; i < 16; i++)
        w[i] = in[id * 16 + i];
    for (int round = 0; round < 4 * blocks; round++)
#pragma unroll
        for (int i = 0; i < 16; i++) {
            $T x = w[(i + 1) & 15], e = s[(4 - i) & 7], a = s[-i & 7];
            w[i] += w[(i + 9) & 15] + (SPIN(x, 6) ^ SPIN(x, 17) ^ x >> 3);
            $T t = s[(7 - i) & 7] + w[i] + bitselect(s[(6 - i) & 7], s[(5 - i) & 7], e);
            t += SPIN(e, 7) ^ SPIN(e, 12) ^ SPIN(e, 26);
            s[(3 - i) & 7] += t;
            s[(7 - i) & 7] = t + (SPIN(a, 3) ^ SPIN(a, 14)) + (a & s[(1 - i) & 7]);
        }
    out[id] = s[0] ^ s[5];
}
