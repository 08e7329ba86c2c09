// A matrix product by dot products of rows.
//? T float float4
//! global 256 256
//! tolerance 1e-4
//! in float 65536 any
//! in float 65536 any
//! out float 65536 zeros
//! scalar int 1024/$T_BYTES
kernel void $KERNEL(global const $T *a, global const $T *b, global float *c, int length) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < length; k++)
        sum += dot(a[y * length + k], b[x * length + k]);
    c[y * 256 + x] = sum;
}
