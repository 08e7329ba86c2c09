// A growing array is reallocated while an upload from its middle is pending.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1 << 16;
    cl_mem buffer = zero_buffer(n / 2);
    int *values = iota(n);
    cl_event gate = stall_queue();
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, n / 2 * sizeof(int), values + n / 2, 0, NULL, NULL));
    if (fixed) resume_queue(gate);
    int *grown = realloc(values, 8 * n * sizeof(int)); // FAULT
    if (!fixed) resume_queue(gate);
    if (read_int(buffer, 7) != grown[n / 2 + 7]) fail("the upload keeps its source");
    free(grown);
    return end();
}
