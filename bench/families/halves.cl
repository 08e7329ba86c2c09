// Scales numbers that are stored in half precision.
//? N,T ,float 4,float4 8,float8
//! global 1048576/$T_BYTES
//! in uchar 524288 below 60
//! out uchar 524288 zeros
kernel void $KERNEL(global const half *in, global half *out) {
    $T x = vload_half$N(get_global_id(0), in);
    vstore_half$N(x * 1.5f, get_global_id(0), out);
}
