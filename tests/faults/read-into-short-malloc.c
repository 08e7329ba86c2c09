// The destination of clEnqueueReadBuffer is allocated in elements instead of bytes.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024, bytes = n * sizeof(int);
    cl_mem buffer = iota_buffer(n);
    int *result = malloc(fixed ? bytes : n);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, result, 0, NULL, NULL)); // FAULT
    EXPECT(result[n - 1] == 1023);
    free(result);
    return end();
}
