// A mapped buffer serves as staging memory, and one array goes up and comes down in one queue.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    size_t bytes = 64 * sizeof(int);
    cl_mem data = iota_buffer(64), other = zero_buffer(64);
    cl_mem pinned = own(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &err));
    int *staging = clEnqueueMapBuffer(queue, pinned, CL_FALSE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &err);
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, staging, 0, NULL, NULL));
    CL(clEnqueueUnmapMemObject(queue, pinned, staging, 0, NULL, NULL));
    EXPECT(read_int(pinned, 63) == 63);
    int *array = calloc(64, sizeof *array);
    CL(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, bytes, array, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, array, 0, NULL, NULL));
    EXPECT(array[63] == 63);
    free(array);
    return end();
}
