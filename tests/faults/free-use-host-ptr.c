// The array behind a CL_MEM_USE_HOST_PTR buffer is freed as if it had been copied.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024;
    cl_kernel kernel = increment_kernel();
    int *values = aligned_alloc(4096, n * sizeof(int));
    memset(values, 0, n * sizeof(int));
    cl_mem_flags flags = fixed ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR;
    cl_mem buffer = own(clCreateBuffer(context, flags, n * sizeof(int), values, &err));
    free(values); // FAULT
    ARG(kernel, 0, buffer);
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, n - 1) == 1);
    return end();
}
