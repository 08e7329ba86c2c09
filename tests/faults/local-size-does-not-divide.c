// The local size does not divide the global size.
// expect: api-error
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t global = 1000, local = fixed ? 50 : 48;
    cl_mem buffer = zero_buffer(global);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, 999) == 1);
    return end();
}
