// A byte offset is computed with mul24 from a pixel number above 2^23, where the result is up to the device.
// expect: undefined-arithmetic
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int first = 20000000;
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("offsets");
    ARG(kernel, 0, out);
    ARG(kernel, 1, first);
    launch(kernel, 64, 16);
    EXPECT(read_int(out, 1) == 60000003);
    return end();
}
