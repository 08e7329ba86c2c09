// A launch takes its size straight from a packed file header.
// expect: host-misaligned
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 16;
    _Alignas(8) char header[16];
    memcpy(header + 4, &n, sizeof n);
    cl_mem buffer = zero_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, fixed ? &n : (size_t *)(header + 4), NULL, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, 15) == 1);
    return end();
}
