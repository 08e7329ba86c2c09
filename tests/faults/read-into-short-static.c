// A read starts in the middle of a static array and runs on into its neighbour.
// expect: host-out-of-bounds
#include "case.h"

static int first[64], second[64];

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(64);
    size_t count = fixed ? 32 : 33;
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof second, second, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), first + 32, 0, NULL, NULL)); // FAULT
    EXPECT(first[63] == 31 && second[63] == 63);
    return end();
}
