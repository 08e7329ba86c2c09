// A kernel declares 96 KiB of local memory without asking the device. It runs on CPUs, and on hardly any GPU.
// expect: portability
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = load_kernel("look_up"); // FAULT
    ARG(kernel, 0, data);
    launch(kernel, 64, 64); // FAULT
    EXPECT(read_int(data, 63) == 126);
    return end();
}
