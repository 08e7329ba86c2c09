// The mean of each bin is an integer division by its count, and one bin is empty.
// expect: undefined-arithmetic
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("means");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 0) == 0 && read_int(data, 4) == 25);
    return end();
}
