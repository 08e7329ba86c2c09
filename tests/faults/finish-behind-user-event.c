// The only thread calls clFinish before it sets the user event that the queue is waiting for.
// expect: deadlock
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int value = 7;
    cl_mem buffer = zero_buffer(1);
    cl_event ready = clCreateUserEvent(context, &err);
    CL(err);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof value, &value, 1, &ready, NULL));
    if (fixed) CL(clSetUserEventStatus(ready, CL_COMPLETE));
    CL(clFinish(queue)); // FAULT
    if (!fixed) CL(clSetUserEventStatus(ready, CL_COMPLETE));
    EXPECT(read_int(buffer, 0) == 7);
    CL(clReleaseEvent(ready));
    return end();
}
