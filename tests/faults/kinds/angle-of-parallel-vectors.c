// Rounding takes the cosine of two parallel vectors just above 1, where acos gives a NaN.
// expect: nan-origin
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("angles");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 0) == 0);
    return end();
}
