// A gradient's slope is infinite where dx is 0, and is converted to int, which each device does in its own way.
// expect: undefined-arithmetic
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("steep");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 0) == 1 && read_int(data, 63) == 0);
    return end();
}
