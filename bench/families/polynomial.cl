// A chain of multiplications and additions on each element.
//? T float float2 float4 float8 float16 double double2 double4 double8
//! global 262144/$T_BYTES
//! tolerance 1e-3
//! in $T 262144/$T_BYTES any
//! out $T 262144/$T_BYTES zeros
//! scalar int 100
kernel void $KERNEL(global const $T *in, global $T *out, int terms) {
    size_t i = get_global_id(0);
    $T x = in[i], sum = 0;
    for (int k = 0; k < terms; k++)
        sum = sum * x + ($T)(k & 3);
    out[i] = sum;
}
