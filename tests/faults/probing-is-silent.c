// Asking for what may be absent, and one glance at an event, are no mistakes.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_uint count;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 0, NULL, &count);
    EXPECT(clGetDeviceInfo(device, 0x4fff, sizeof count, &count, NULL) == CL_INVALID_VALUE);
    cl_event done;
    cl_int state;
    cl_event gate = stall_queue();
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
    CL(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    resume_queue(gate);
    CL(clReleaseEvent(done));
    // The kernel keeps its program alive, and a query may hand that out again.
    cl_program program;
    CL(clGetKernelInfo(increment_kernel(), CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    CL(clRetainProgram(program));
    CL(clReleaseProgram(program));
    return end();
}
