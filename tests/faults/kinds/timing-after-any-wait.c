// Each of these ways shows that a blocking write is complete, so its times may be asked for.
// expect: none
// options: --checks=all,suspect
#include "case.h"

enum way { WAIT,
           FINISH,
           POLL,
           LATER_READ,
           LATER_MARKER,
           OTHER_QUEUE,
           WAY_COUNT };

int main(void)
{
    begin_correct();
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &err);
    CL(err);
    cl_mem data = zero_buffer(1);
    for (enum way way = WAIT; way < WAY_COUNT; way++) {
        cl_event sent, marker;
        cl_int value = CL_QUEUED;
        cl_ulong ended = 0;
        CL(clEnqueueWriteBuffer(timed, data, CL_TRUE, 0, sizeof value, &value, 0, NULL, &sent));
        if (way == WAIT) CL(clWaitForEvents(1, &sent));
        if (way == FINISH) CL(clFinish(timed));
        while (way == POLL && value != CL_COMPLETE)
            CL(clGetEventInfo(sent, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof value, &value, NULL));
        if (way == LATER_READ) CL(clEnqueueReadBuffer(timed, data, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
        if (way == OTHER_QUEUE) CL(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof value, &value, 1, &sent, NULL));
        if (way == LATER_MARKER) {
            CL(clEnqueueMarkerWithWaitList(timed, 0, NULL, &marker));
            CL(clWaitForEvents(1, &marker));
            CL(clReleaseEvent(marker));
        }
        CL(clGetEventProfilingInfo(sent, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL));
        EXPECT(ended > 0);
        CL(clReleaseEvent(sent));
    }
    CL(clReleaseCommandQueue(timed));
    return end();
}
