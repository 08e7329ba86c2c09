// One queue runs a kernel and a second reads its output, with no event between them.
// expect: queue-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024;
    int result[1024];
    cl_command_queue transfers = clCreateCommandQueue(context, device, 0, &err);
    CL(err);
    cl_mem buffer = iota_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    cl_event done;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, &done)); // FAULT
    CL(clFlush(queue));
    cl_uint waits = fixed ? 1 : 0;
    const cl_event *list = fixed ? &done : NULL;
    CL(clEnqueueReadBuffer(transfers, buffer, CL_TRUE, 0, sizeof result, result, waits, list, NULL)); // FAULT
    EXPECT(result[1023] == 1024);
    CL(clFinish(queue));
    CL(clReleaseEvent(done));
    CL(clReleaseCommandQueue(transfers));
    return end();
}
