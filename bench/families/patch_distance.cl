// The least sum of differences between a patch of bytes and those near it.
//? N 4 8 16
//! global 1024/$N 64
//! in uchar 1040*80 any
//! out uint 65536/$N zeros
kernel void $KERNEL(global const uchar *in, global uint *out) {
    int x = get_global_id(0), y = get_global_id(1), corner = y * 1040 + x * $N;
    uint least = UINT_MAX;
    for (int shift = 1; shift < 16; shift++) {
        uint$N sums = 0;
        for (int r = 0; r < 8; r++)
            sums += convert_uint$N(abs_diff(vload$N(0, in + corner + r * 1040),
                                            vload$N(0, in + corner + r * 1040 + shift)));
        uint parts[$N], sum = 0;
        vstore$N(sums, 0, parts);
        for (int k = 0; k < $N; k++)
            sum += parts[k];
        least = min(least, sum);
    }
    out[y * get_global_size(0) + x] = least;
}
