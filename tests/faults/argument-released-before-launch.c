// A buffer is released after it is set as an argument, but before the launch.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 16;
    cl_kernel kernel = increment_kernel();
    cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(int), NULL, &err);
    CL(clEnqueueFillBuffer(queue, scratch, &(int){0}, sizeof(int), 0, n * sizeof(int), 0, NULL, NULL));
    ARG(kernel, 0, scratch);
    if (!fixed) CL(clReleaseMemObject(scratch));
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL)); // FAULT
    if (fixed) CL(clReleaseMemObject(scratch));
    return end();
}
