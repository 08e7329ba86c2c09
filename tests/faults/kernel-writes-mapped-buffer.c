// A buffer mapped to look at results is still mapped when the next kernel writes it.
// expect: mapped-use
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 64, bytes = n * sizeof(int);
    cl_mem buffer = iota_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, &err);
    CL(err);
    EXPECT(view[63] == 63);
    if (fixed) CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL)); // FAULT
    CL(clFinish(queue));
    if (!fixed) CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    EXPECT(read_int(buffer, 63) == 64);
    return end();
}
