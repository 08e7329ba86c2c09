// A sparse matrix times a vector, in rows of unlike lengths.
//? T float double float4
//? MEAN 4 64
//! global 262144/$MEAN
//! tolerance 1e-4
//! in int 262144/$MEAN+1 ramp $MEAN
//! in int 262144+$MEAN below 16384
//! in $T 262144+$MEAN any
//! in $T 16384 any
//! out $T 262144/$MEAN zeros
kernel void $KERNEL(global const int *starts, global const int *columns, global const $T *values,
                    global const $T *x, global $T *y) {
    int row = get_global_id(0);
    $T sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}
