// A launch of a single work-item, or of one for each core.
//? ITEMS 1 2
//? STEP out[k]=in[k]*3 sum+=in[k]^k out[k]=sum+=in[k]
//! global $ITEMS
//! local 1
//! in uint 1048576 any
//! out uint 1048576 zeros
//! scalar int 1048576/$ITEMS
kernel void $KERNEL(global const uint *in, global uint *out, int share) {
    int first = get_global_id(0) * share;
    uint sum = 0;
    for (int k = first; k < first + share; k++)
        $STEP;
    out[first] = sum;
}
