// A softmax takes exp of raw scores, so the group's total is infinite and each share a NaN or 0.
// expect: nan-origin
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("softmax");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 63) == 0x3f800000);
    return end();
}
