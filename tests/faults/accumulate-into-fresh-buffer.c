// A kernel accumulates into a new buffer that nobody cleared.
// expect: uninitialized-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int zeros[64] = {0};
    cl_mem in = iota_buffer(64);
    cl_mem sums = own(clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof zeros, NULL, &err));
    if (fixed) CL(clEnqueueWriteBuffer(queue, sums, CL_TRUE, 0, sizeof zeros, zeros, 0, NULL, NULL));
    cl_kernel kernel = load_kernel("accumulate");
    ARG(kernel, 0, in);
    ARG(kernel, 1, sums);
    launch(kernel, 64, 16);
    EXPECT(read_int(sums, 63) == 63);
    return end();
}
