// A kernel keeps its input pointer in a private struct, and only reads through it. The host has that buffer
// mapped for reading meanwhile, which the specification allows.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem in = iota_buffer(64), out = zero_buffer(64);
    int *seen = clEnqueueMapBuffer(queue, in, CL_TRUE, CL_MAP_READ, 0, 64 * sizeof(int), 0, NULL, NULL, &err);
    CL(err);
    cl_kernel kernel = load_kernel("copy");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 64, 8);
    EXPECT(read_int(out, 9) == seen[9]);
    CL(clEnqueueUnmapMemObject(queue, in, seen, 0, NULL, NULL));
    return end();
}
