// A kernel's times are asked for after a flush, which starts it but waits for nothing.
// expect: portability
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &err);
    CL(err);
    cl_mem data = iota_buffer(64);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, data);
    cl_event ran;
    cl_ulong ended = 0;
    CL(clEnqueueNDRangeKernel(timed, kernel, 1, NULL, &(size_t){64}, NULL, 0, NULL, &ran));
    CL(fixed ? clWaitForEvents(1, &ran) : clFlush(timed));
    CL(clGetEventProfilingInfo(ran, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL)); // FAULT
    EXPECT(ended > 0);
    CL(clFinish(timed));
    CL(clReleaseEvent(ran));
    CL(clReleaseCommandQueue(timed));
    return end();
}
