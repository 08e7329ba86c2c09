// A compound literal is an argument, and a smaller variable that is declared earlier takes its slot later.
// expect: none
// cflags: -O2
#include "case.h"

static __attribute__((noinline)) cl_uint launch_and_count(cl_kernel kernel, int times)
{
    cl_uint count;
    for (int i = 0; i < times; i++)
        CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){16, 1}, NULL, 0, NULL, NULL));
    CL(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    return count;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(16);
    cl_kernel kernel = increment_kernel();
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    EXPECT(launch_and_count(kernel, 3) == 1);
    EXPECT(read_int(buffer, 15) == 3);
    return end();
}
