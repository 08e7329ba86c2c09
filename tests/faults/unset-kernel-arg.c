// A kernel argument is never set, so the launch fails and the old data is taken for the result.
// expect: api-error
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 64;
    cl_mem buffer = iota_buffer(n);
    cl_kernel kernel = increment_kernel();
    if (fixed) ARG(kernel, 0, buffer);
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL)); // FAULT
    int last = read_int(buffer, 63);
    EXPECT(last == 64);
    return end();
}
