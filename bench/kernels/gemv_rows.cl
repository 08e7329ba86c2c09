// Matrix times vector, one row for each work-item, so that neighbours read far apart.
//! param N 2000 40
//! global N
//! in float N*N uniform -1 1
//! in float N uniform -1 1
//! out float N zeros
//! scalar int N
__kernel void gemv_rows(__global const float *a, __global const float *x, __global float *y,
                        int n) {
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * x[k];
    y[row] = sum;
}
