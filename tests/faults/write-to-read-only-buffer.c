// Two buffers swap roles every step, but the first was created CL_MEM_READ_ONLY.
// expect: read-only-write
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int start[64] = {0};
    cl_mem_flags flags = (fixed ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY) | CL_MEM_COPY_HOST_PTR;
    cl_mem state[2] = {own(clCreateBuffer(context, flags, sizeof start, start, &err)), zero_buffer(64)};
    cl_kernel kernel = load_kernel("advance");
    for (int step = 0; step < 2; step++) {
        ARG(kernel, 0, state[step]);
        ARG(kernel, 1, state[1 - step]);
        launch(kernel, 64, 16);
    }
    EXPECT(read_int(state[0], 63) == 2);
    return end();
}
