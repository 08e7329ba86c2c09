// Compares a pattern with the text at each place, up to the first difference.
//? SYMBOLS 2 26
//! global 524288
//! in uchar 524288+16 below $SYMBOLS
//! in uchar 16 below $SYMBOLS
//! out uchar 524288 zeros
//! scalar int 16
kernel void $KERNEL(global const uchar *text, constant uchar *pattern, global uchar *out, int length) {
    int at = get_global_id(0), k = 0;
    while (k < length && text[at + k] == pattern[k])
        k++;
    out[at] = k;
}
