// Run-length coding of each work-item's own bytes.
//? SYMBOLS 2 50
//! global 1024
//! in uchar 524288 below $SYMBOLS
//! out uchar 1048576 zeros
kernel void $KERNEL(global const uchar *in, global uchar *out) {
    in += 512 * get_global_id(0), out += 1024 * get_global_id(0);
    for (int at = 0; at < 512;) {
        int length = 1;
        while (at + length < 512 && in[at + length] == in[at])
            length++;
        *out++ = in[at], *out++ = length;
        at += length;
    }
}
