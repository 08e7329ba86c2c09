// A stream cipher that keeps swapping the bytes of a private permutation.
//! global 512
//! out uint 512 zeros
//! scalar int 1024
kernel void $KERNEL(global uint *out, int steps) {
    uchar s[256], j = 0;
    uint key = get_global_id(0) * 2654435761u, sum = 0;
    for (int k = 0; k < 256; k++)
        s[k] = k;
    for (int k = 0; k < steps; k++) {
        uchar i = k, a = s[i];
        j += a + (key >> (k & 24));
        uchar b = s[j];
        s[i] = b, s[j] = a;
        sum = sum * 31 + s[(uchar)(a + b)];
    }
    out[get_global_id(0)] = sum;
}
