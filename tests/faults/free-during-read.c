// The destination of a non-blocking read is freed before the read has run.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024, bytes = n * sizeof(int);
    cl_mem buffer = iota_buffer(n);
    int *result = malloc(bytes);
    cl_event gate = stall_queue();
    CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, result, 0, NULL, NULL)); // FAULT
    if (!fixed) free(result); // FAULT
    resume_queue(gate);
    EXPECT(result[n - 1] == 1023);
    if (fixed) free(result);
    return end();
}
