// The host adds up the destination of a non-blocking read, and only afterwards waits for it.
// expect: host-race
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 4096;
    cl_mem data = iota_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, data);
    int *result = calloc(n, sizeof *result);
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, n * sizeof *result, result, 0, NULL, NULL)); // FAULT
    CL(fixed ? clFinish(queue) : clFlush(queue));
    long total = 0;
    for (size_t i = 0; i < n; i++) total += result[i]; // FAULT
    printf("total %ld\n", total);
    CL(clFinish(queue));
    EXPECT(total == 4096L * 4097 / 2);
    free(result);
    return end();
}
