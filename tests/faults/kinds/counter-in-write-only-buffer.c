// The counter that hands out result slots lives in a CL_MEM_WRITE_ONLY buffer, which an atomic also reads.
// expect: write-only-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int zero = 0;
    cl_mem in = iota_buffer(64), hits = zero_buffer(64);
    cl_mem count = own(clCreateBuffer(context, (fixed ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY) | CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, &err));
    cl_kernel kernel = load_kernel("find_peaks");
    ARG(kernel, 0, in);
    ARG(kernel, 1, count);
    ARG(kernel, 2, hits);
    launch(kernel, 64, 16);
    EXPECT(read_int(count, 0) == 13);
    return end();
}
