// Copies elements from, or to, places in a scrambled order.
//? T uchar int double float4 float16
//? COPY out[i]=in[j] out[j]=in[i]
//! param N 65536 0
//! global N
//! in $T N any
//! out $T N zeros
kernel void $KERNEL(global const $T *in, global $T *out) {
    uint i = get_global_id(0), j = i * 40503u & 65535;
    $COPY;
}
