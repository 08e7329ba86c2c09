// One step of a Fourier transform on complex numbers.
//? T float2 double2
//? SPAN 1 4 1024
//! global 65536
//! tolerance 1e-4
//! in $T 131072 any
//! in $T 1024 any
//! out $T 131072 zeros
//! scalar int $SPAN
kernel void $KERNEL(global const $T *in, global const $T *turns, global $T *out, int span) {
    int i = get_global_id(0), k = i & (span - 1);
    $T a = in[i], b = in[i + 65536], w = turns[k * (1024 / span)];
    b = ($T)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    out[2 * i - k] = a + b;
    out[2 * i - k + span] = a - b;
}
