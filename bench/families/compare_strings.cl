// Compares pairs of strings at scattered places.
//? SYMBOLS 2 26
//! global 131072
//! in uchar 65536+32 below $SYMBOLS
//! in uint 262144 below 65536
//! out int 131072 zeros
kernel void $KERNEL(global const uchar *text, global const uint2 *pairs, global int *out) {
    uint2 pair = pairs[get_global_id(0)];
    int difference = 0;
    for (int k = 0; k < 32 && !difference; k++)
        difference = text[pair.x + k] - text[pair.y + k];
    out[get_global_id(0)] = difference;
}
