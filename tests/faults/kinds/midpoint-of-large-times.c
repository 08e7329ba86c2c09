// The midpoint of two times in seconds is computed from their sum, which overflows an int.
// expect: undefined-arithmetic
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("middle");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 2) == 1700000001);
    return end();
}
