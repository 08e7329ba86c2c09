// One light operation on each element.
//? T uchar ushort int long float double uchar4 uchar16 short8 int4 float2 float4 float8 float16 double2 double4
//! global 2097152/$T_BYTES
//! in $T 2097152/$T_BYTES any
//! in $T 2097152/$T_BYTES any
//! out $T 2097152/$T_BYTES zeros
kernel void $KERNEL(global const $T *a, global const $T *b, global $T *out) {
    size_t i = get_global_id(0);
    $T sum = max(a[i], b[i]) + a[i] * ($T)(3);
    out[i] = sum;
}
