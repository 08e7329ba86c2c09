// Each work-item adds up a row of its own.
//? T uchar16 short8 int int4 long float float2 float4 float8 float16 double double4
//! global 1024
//! tolerance 1e-4
//! in $T 4194304/$T_BYTES any
//! out $T 1024 zeros
//! scalar int 4096/$T_BYTES
kernel void $KERNEL(global const $T *in, global $T *out, int length) {
    size_t row = get_global_id(0);
    $T sum = 0;
    for (int k = 0; k < length; k++)
        sum += in[row * length + k];
    out[row] = sum;
}
