// The host spins on an event after flushing another queue.
// expect: unflushed-poll
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_command_queue other = clCreateCommandQueue(context, device, 0, &err);
    cl_mem buffer = zero_buffer(1);
    cl_event done;
    CL(clEnqueueFillBuffer(queue, buffer, &(int){3}, sizeof(int), 0, sizeof(int), 0, NULL, &done));
    CL(clFlush(fixed ? queue : other));
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE;)
        CL(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL)); // FAULT
    CL(clReleaseEvent(done));
    CL(clReleaseCommandQueue(other));
    return end();
}
