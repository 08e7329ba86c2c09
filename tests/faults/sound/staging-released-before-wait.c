// A mapped buffer is the source of an upload, and is unmapped and released at once. The driver frees its
// memory when the commands have run, which is before the host has waited for them.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    size_t bytes = 64 * sizeof(int);
    cl_mem data = zero_buffer(64), staging = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &err);
    int *view = clEnqueueMapBuffer(queue, staging, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &err);
    for (int i = 0; i < 64; i++) view[i] = i;
    CL(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, bytes, view, 0, NULL, NULL));
    CL(clEnqueueUnmapMemObject(queue, staging, view, 0, NULL, NULL));
    CL(clReleaseMemObject(staging));
    EXPECT(read_int(data, 63) == 63);
    return end();
}
