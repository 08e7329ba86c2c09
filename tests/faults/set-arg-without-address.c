// clSetKernelArg is given the cl_mem itself instead of its address.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(64);
    cl_kernel kernel = increment_kernel();
    const void *value = fixed ? (void *)&buffer : (void *)buffer;
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), value)); // FAULT
    launch(kernel, 64, 16);
    EXPECT(read_int(buffer, 63) == 64);
    return end();
}
