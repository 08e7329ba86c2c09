// A helper reads into its caller's local array, which is half as long as the helper assumes.
// expect: host-out-of-bounds
#include "case.h"

static __attribute__((noinline)) void download(cl_mem buffer, int *into)
{
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 32 * sizeof(int), into, 0, NULL, NULL)); // FAULT
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    int below[32], half[16], above[32];
    cl_mem buffer = iota_buffer(32);
    download(buffer, below);
    download(buffer, above);
    download(buffer, fixed ? above : half);
    EXPECT(below[31] == 31 && above[31] == 31);
    return end();
}
