// exit() with kernels still queued and running ends the process promptly, with the given status.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    size_t n = 4096;
    cl_mem buffer = zero_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    for (int step = 0; step < 50; step++) {
        CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
    }
    CL(clFlush(queue));
    puts("ok");
    exit(0);
}
