// Sparse matrix times vector, with as many entries in each row, stored column by column.
//! param ROWS 250000 500
//! global ROWS
//! in int ROWS*16 below ROWS
//! in float ROWS*16 uniform -1 1
//! in float ROWS uniform -1 1
//! out float ROWS zeros
//! scalar int 16
__kernel void spmv_ell(__global const int *columns, __global const float *values,
                       __global const float *x, __global float *y, int entries) {
    int row = get_global_id(0), rows = get_global_size(0);
    float sum = 0.0f;
    for (int j = 0; j < entries; j++)
        sum += values[j * rows + row] * x[columns[j * rows + row]];
    y[row] = sum;
}
