// Every launch asks for an event, and none of them is released.
// expect: leak
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 16;
    cl_mem buffer = zero_buffer(n);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    for (int step = 0; step < 100; step++) {
        cl_event done;
        CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, &done)); // FAULT
        CL(clWaitForEvents(1, &done));
        if (fixed) CL(clReleaseEvent(done));
    }
    EXPECT(read_int(buffer, 0) == 100);
    return end();
}
