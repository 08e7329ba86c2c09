// The size of a __local argument is given in elements instead of bytes.
// expect: out-of-bounds
// says: the size of local memory in bytes
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t group = 64;
    cl_mem data = iota_buffer(256);
    cl_kernel kernel = load_kernel("reverse_groups");
    ARG(kernel, 0, data);
    CL(clSetKernelArg(kernel, 1, fixed ? group * sizeof(int) : group, NULL));
    launch(kernel, 256, group);
    EXPECT(read_int(data, 0) == 63 && read_int(data, 255) == 192);
    return end();
}
