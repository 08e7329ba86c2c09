// One work-group takes the whole array, whose size has grown. The device's limit is never asked for.
// expect: portability
// says: 2048 work-items in a group; many GPUs allow 256
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(2048);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, data);
    launch(kernel, 2048, fixed ? 256 : 2048); // FAULT
    EXPECT(read_int(data, 2047) == 2048);
    return end();
}
