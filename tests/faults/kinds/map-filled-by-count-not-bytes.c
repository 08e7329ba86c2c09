// The host fills a mapping with memcpy, but gives it the number of elements as the size.
// expect: uninitialized-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t count = 64, bytes = count * sizeof(int);
    int *values = iota(count);
    cl_mem data = own(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &err));
    int *view = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &err);
    CL(err);
    memcpy(view, values, fixed ? bytes : count);
    free(values);
    CL(clEnqueueUnmapMemObject(queue, data, view, 0, NULL, NULL));
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, data);
    size_t global = count;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(data, 63) == 64);
    return end();
}
