// Takes a flat index apart by sizes that are kept in a private array, to permute a tensor.
//? T int long
//! global 131072
//! in float 131072 any
//! out float 131072 zeros
//! scalar int 3
//! scalar int 32
//! scalar int 64
kernel void $KERNEL(global const float *in, global float *out, int rank, int rows, int columns) {
    int sizes[3] = {rows, columns, columns}, steps[3] = {columns * columns, 1, columns};
    $T rest = get_global_id(0), place = 0;
    for (int k = 0; k < rank; k++) {
        place += rest % sizes[k] * steps[k];
        rest /= sizes[k];
    }
    out[get_global_id(0)] = in[place];
}
