// A table-driven checksum of each work-item's own message.
//? T uint ulong
//! global 2048
//! in $T 256 any
//! in uchar 2048*500 any
//! out $T 2048 zeros
//! scalar int 500
kernel void $KERNEL(constant $T *table, global const uchar *text, global $T *out, int length) {
    size_t id = get_global_id(0);
    $T sum = 0;
    for (int k = 0; k < length; k++)
        sum = table[(sum ^ text[id * length + k]) & 255] ^ sum >> 8;
    out[id] = sum;
}
