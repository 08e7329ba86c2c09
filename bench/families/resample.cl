// Bilinear interpolation at places that are computed.
//? T,REAL uchar,float float,float uchar4,float4 float2,float2 float4,float4 float8,float8
//! global 512 256
//! in $T 512*256 any
//! out $REAL 512*256 zeros
//! tolerance 1e-3
kernel void $KERNEL(global const $T *in, global $REAL *out) {
    int x = get_global_id(0), y = get_global_id(1);
    float u = 0.75f * x + 0.25f * y, v = 0.625f * y + 0.125f * x;
    int left = u, top = v;
    global const $T *p = in + top * 512 + left;
    $REAL above = mix(convert_$REAL(p[0]), convert_$REAL(p[1]), u - left);
    $REAL below = mix(convert_$REAL(p[512]), convert_$REAL(p[513]), u - left);
    out[y * 512 + x] = mix(above, below, v - top);
}
