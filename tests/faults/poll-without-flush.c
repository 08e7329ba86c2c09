// To spare the CPU, the host sleeps and polls an event, but never flushes the queue.
// expect: unflushed-poll
#include "case.h"
#include <unistd.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 64;
    cl_mem buffer = iota_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, n, n); // Keeps compile time out of the polling budget.
    cl_event done;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &n, 0, NULL, &done)); // FAULT
    if (fixed) CL(clFlush(queue));
    cl_int state = CL_QUEUED;
    for (int polls = 0; polls < 300 && state > CL_COMPLETE; polls++) {
        CL(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL)); // FAULT
        usleep(10000);
    }
    if (state > CL_COMPLETE) puts("gave up waiting");
    EXPECT(state == CL_COMPLETE && read_int(buffer, 63) == 65);
    CL(clReleaseEvent(done));
    return end();
}
