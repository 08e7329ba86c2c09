// Multiplies each work-item's own pair of small matrices.
//? T float double
//? N 3 4 8
//! global 4096
//! tolerance 1e-4
//! in $T 4096*$N*$N any
//! out $T 4096*$N*$N zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    in += get_global_id(0) * $N * $N, out += get_global_id(0) * $N * $N;
    $T m[$N][$N];
    for (int k = 0; k < $N * $N; k++)
        m[k / $N][k % $N] = in[k];
    for (int r = 0; r < $N; r++)
        for (int c = 0; c < $N; c++) {
            $T sum = 0;
            for (int k = 0; k < $N; k++)
                sum += m[r][k] * m[k][c];
            out[r * $N + c] = sum;
        }
}
