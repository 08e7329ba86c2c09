// Counts a work-item's own bytes in a private array.
//? BINS 16 256
//! global 1024
//! in uchar 1048576 any
//! out uint 1024*$BINS zeros
kernel void $KERNEL(global const uchar *in, global uint *out) {
    size_t id = get_global_id(0);
    uint counts[$BINS] = {0};
    for (int k = 0; k < 1024; k++)
        counts[in[id * 1024 + k] % $BINS]++;
    for (int k = 0; k < $BINS; k++)
        out[id * $BINS + k] = counts[k];
}
