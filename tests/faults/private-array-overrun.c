// A window width chosen at run time outgrows the kernel's fixed-size private array.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int width = fixed ? 9 : 25;
    cl_mem in = iota_buffer(128), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("window_middle");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    ARG(kernel, 2, width);
    launch(kernel, 64, 16);
    EXPECT(read_int(out, 10) == 14);
    return end();
}
