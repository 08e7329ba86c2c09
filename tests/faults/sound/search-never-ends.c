// A search has no limit, and the value that it looks for is not in the buffer. A bad read gives zero, so it
// would go on for ever. Even with no timeout set, the overrun must be reported and the launch must end with an
// error within seconds.
// expect: out-of-bounds
// options: --checks=default --kernel-timeout=off
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int count = 1024, wanted = 5000;
    cl_mem values = iota_buffer(count), place = zero_buffer(1);
    cl_kernel kernel = load_kernel("find");
    ARG(kernel, 0, values);
    ARG(kernel, 1, count);
    ARG(kernel, 2, wanted);
    ARG(kernel, 3, place);
    size_t one = 1;
    cl_event search;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, &search)) fail("no launch");
    CL(clWaitForEvents(1, &search));
    cl_int status = CL_COMPLETE;
    CL(clGetEventInfo(search, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    CL(clReleaseEvent(search));
    if (!fixed && status >= 0) fail("a launch that was cut short ended without an error");
    EXPECT(read_int(place, 0) == count);
    return end();
}
