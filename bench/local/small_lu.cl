// Factors many small matrices into triangles, each in local memory with a work-item for every row.
//! param MATRICES 2048 2
//! global MATRICES*32
//! local 32
//! tolerance 1e-4
//! inout float MATRICES*1024 uniform 0 1
//! scalar int 32
//! scratch 32*33*4
__kernel void small_lu(__global float *matrices, int order, __local float *a) {
    int row = get_local_id(0), pitch = order + 1;
    __global float *own = matrices + get_group_id(0) * order * order;
    for (int i = 0; i < order; i++)
        a[i * pitch + row] = own[i * order + row] + (i == row ? order : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int pivot = 0; pivot < order - 1; pivot++) {
        if (row > pivot) {
            float factor = a[row * pitch + pivot] /= a[pivot * pitch + pivot];
            for (int column = pivot + 1; column < order; column++)
                a[row * pitch + column] -= factor * a[pivot * pitch + column];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < order; i++)
        own[i * order + row] = a[i * pitch + row];
}
