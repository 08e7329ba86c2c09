// A matrix product in which each work-item makes a tile of whole vectors.
//? T,N,BASE float2,2,float float4,4,float float8,8,float float16,16,float double4,4,double int8,8,int
//? ROWS 1 4
//! global 256/$N 256/$ROWS
//! local 4 4
//! tolerance 1e-4
//! in $BASE 65536 any
//! in $BASE 65536 any
//! out $BASE 65536 zeros
//! scalar int 256
kernel void $KERNEL(global const $BASE *a, global const $T *b, global $T *c, int n) {
    int x = get_global_id(0), y = get_global_id(1) * $ROWS;
    $T sums[$ROWS] = {0};
    for (int k = 0; k < n; k++)
        for (int r = 0; r < $ROWS; r++)
            sums[r] += a[(y + r) * n + k] * b[k * (n / $N) + x];
    for (int r = 0; r < $ROWS; r++)
        c[(y + r) * (n / $N) + x] = sums[r];
}
