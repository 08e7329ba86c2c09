// A kernel is given the host's array instead of the buffer that was made from it.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *values = iota(16);
    cl_mem buffer = iota_buffer(16);
    cl_kernel kernel = increment_kernel();
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), fixed ? (void *)&buffer : &values)); // FAULT
    free(values);
    return end();
}
