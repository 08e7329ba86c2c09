// An inlined helper passes its parameter's address, and a smaller variable takes the slot later.
// expect: none
#pragma GCC optimize("O2")
#include "case.h"

static inline void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    CL(clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&buffer));
}

static __attribute__((noinline)) cl_uint set_and_count(cl_kernel kernel, cl_mem first, cl_mem second)
{
    set_buffer(kernel, 0, first);
    set_buffer(kernel, 0, second);
    cl_uint count = 0;
    CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    return count;
}

int main(void)
{
    begin_correct();
    cl_mem first = zero_buffer(16), second = zero_buffer(16);
    cl_kernel kernel = increment_kernel();
    EXPECT(set_and_count(kernel, first, second) == 1);
    launch(kernel, 16, 16);
    EXPECT(read_int(second, 15) == 1);
    return end();
}
