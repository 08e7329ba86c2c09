// The usual float addition by compare-and-swap, on local and then on global memory, with barriers between the loops.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem total = zero_buffer(1);
    cl_kernel kernel = load_kernel("add_up");
    ARG(kernel, 0, total);
    launch(kernel, 400, 10);
    float sum;
    CL(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL));
    EXPECT(sum == 200);
    return end();
}
