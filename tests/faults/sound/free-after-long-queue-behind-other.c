// An upload on one queue is waited for only through another, which has run thousands of commands since.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_command_queue uploads = clCreateCommandQueue(context, device, 0, &err);
    cl_mem buffer = zero_buffer(64);
    int *values = iota(64);
    cl_event uploaded;
    CL(clEnqueueWriteBuffer(uploads, buffer, CL_FALSE, 0, 64 * sizeof(int), values, 0, NULL, &uploaded));
    CL(clFlush(uploads));
    CL(clEnqueueMarkerWithWaitList(queue, 1, &uploaded, NULL));
    for (int i = 0; i < 6000; i++) CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
    CL(clFinish(queue));
    free(values);
    EXPECT(read_int(buffer, 63) == 63);
    CL(clReleaseEvent(uploaded));
    CL(clReleaseCommandQueue(uploads));
    return end();
}
