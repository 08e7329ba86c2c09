// A few work-items share an array, by turns or in chunks.
//? T int float float4 uchar16
//? AT k*n+id id*share+k
//! global 256
//! local 32
//! in $T 4194304/$T_BYTES any
//! out $T 4194304/$T_BYTES zeros
//! scalar int 16384/$T_BYTES
kernel void $KERNEL(global const $T *in, global $T *out, int share) {
    int id = get_global_id(0), n = get_global_size(0);
    for (int k = 0; k < share; k++)
        out[$AT] = in[$AT] * ($T)(3) + ($T)(1);
}
