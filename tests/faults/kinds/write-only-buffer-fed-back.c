// The result of one step is the input of the next, chosen as the kernel runs, but its buffer is CL_MEM_WRITE_ONLY.
// expect: write-only-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem even = iota_buffer(64);
    cl_mem odd = own(clCreateBuffer(context, fixed ? CL_MEM_READ_WRITE : CL_MEM_WRITE_ONLY, 256, NULL, &err));
    cl_kernel kernel = load_kernel("advance");
    ARG(kernel, 0, even);
    ARG(kernel, 1, odd);
    for (int step = 0; step < 2; step++) {
        ARG(kernel, 2, step);
        launch(kernel, 16, 16);
    }
    EXPECT(read_int(even, 63) == 65);
    return end();
}
