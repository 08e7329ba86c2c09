// Each work-item adds up a column.
//? T uchar uchar4 uchar16 short int4 float float4 float16 double2
//! global 4096/$T_BYTES
//! tolerance 1e-4
//! in $T 4194304/$T_BYTES any
//! out $T 4096/$T_BYTES zeros
//! scalar int 1024
kernel void $KERNEL(global const $T *in, global $T *out, int rows) {
    size_t column = get_global_id(0);
    $T sum = 0;
    for (int k = 0; k < rows; k++)
        sum += in[k * get_global_size(0) + column];
    out[column] = sum;
}
