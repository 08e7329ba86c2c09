// The slab test divides by a direction of 0 on purpose, and a miss is stored as INFINITY.
// expect: none
// options: --checks=all,suspect
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("trace");
    ARG(kernel, 0, data);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 0) == 0x40000000 && read_int(data, 63) == 0x7f800000);
    return end();
}
