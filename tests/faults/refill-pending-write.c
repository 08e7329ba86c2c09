// A staging array is refilled while a non-blocking write from it is still pending.
// expect: host-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 256, bytes = n * sizeof(int);
    cl_mem buffer = zero_buffer(n);
    int *staging = iota(n);
    cl_event gate = stall_queue();
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, staging, 0, NULL, NULL)); // FAULT
    if (fixed) resume_queue(gate);
    for (size_t i = 0; i < n; i++) staging[i] = -1; // FAULT
    if (!fixed) resume_queue(gate);
    EXPECT(read_int(buffer, n - 1) == 255);
    free(staging);
    return end();
}
