// A total is cleared and then added to, in a sub-buffer that inherits CL_MEM_WRITE_ONLY.
// expect: write-only-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64);
    cl_mem whole = own(clCreateBuffer(context, fixed ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY, 4096, NULL, &err));
    cl_mem sums = own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 256}, &err));
    cl_kernel kernel = load_kernel("prefix_sums");
    ARG(kernel, 0, in);
    ARG(kernel, 1, sums);
    launch(kernel, 64, 16);
    EXPECT(read_int(sums, 10) == 55);
    return end();
}
