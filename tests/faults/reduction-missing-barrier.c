// A tree reduction in local memory has no barrier between its steps.
// expect: data-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(128), sums = zero_buffer(2);
    cl_kernel kernel = load_kernel("group_sums");
    ARG(kernel, 0, in);
    ARG(kernel, 1, sums);
    launch(kernel, 128, 64);
    EXPECT(read_int(sums, 0) + read_int(sums, 1) == 127 * 128 / 2);
    return end();
}
