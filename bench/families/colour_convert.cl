// Pixels of three or four bytes through a matrix, with saturation.
//? N,CALC 3,int 3,float 4,int 4,float
//! global 524288
//! in uchar 524288*$N any
//! out uchar 524288*$N zeros
kernel void $KERNEL(global const uchar *in, global uchar *out) {
    size_t i = get_global_id(0);
    $CALC$N p = convert_$CALC$N(vload$N(i, in)), q = p;
    q.x = (77 * p.x + 150 * p.y + 29 * p.z) / 256;
    q.y = (128 * p.z - 43 * p.x - 85 * p.y) / 256 + 128;
    q.z = (128 * p.x - 107 * p.y - 21 * p.z) / 256 + 128;
    vstore$N(convert_uchar${N}_sat(q), i, out);
}
