// The median of nine neighbours, by a network of minima and maxima.
//? T uchar ushort float uchar4 uchar16
//! param W 2048/$T_BYTES 0
//! global W 512
//! in $T (W+2)*514 any
//! out $T W*512 zeros
#define ORDER(a, b) { $T low = min(p[a], p[b]); p[b] = max(p[a], p[b]); p[a] = low; }
kernel void $KERNEL(global const $T *in, global $T *out) {
    int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0);
    $T p[9];
    for (int k = 0; k < 9; k++)
        p[k] = in[(y + k / 3) * (w + 2) + x + k % 3];
    for (int k = 0; k < 9; k += 3) {
        ORDER(k, k + 1) ORDER(k + 1, k + 2) ORDER(k, k + 1)
    }
    ORDER(0, 3) ORDER(3, 6) ORDER(5, 8) ORDER(2, 5) ORDER(1, 4) ORDER(4, 7) ORDER(1, 4)
    ORDER(2, 4) ORDER(4, 6) ORDER(2, 4)
    out[y * w + x] = p[4];
}
