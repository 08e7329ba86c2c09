// Each work-item goes along a stretch of its own, with an operation that an argument names.
//? T float uchar
//? ITEMS 16 256
//? BOUND (int)(id+1)*length (id+1)*length
//! global $ITEMS
//! tolerance 1e-4
//! in $T 524288 any
//! out $T 524288 zeros
//! scalar int 524288/$ITEMS
//! scalar int 1
kernel void $KERNEL(global const $T *in, global $T *out, int length, int operation) {
    size_t id = get_global_id(0);
    for (int i = id * length; i < $BOUND; i++) {
        $T x = in[i];
        if (operation == 0)
            out[i] = x + 1;
        else if (operation == 1)
            out[i] = x > 1 ? x / 2 : x;
        else
            out[i] = exp((float)x) / (x + 3);
    }
}
