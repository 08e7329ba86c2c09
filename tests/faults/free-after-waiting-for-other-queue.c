// The program waits for the wrong queue, then frees an upload's source.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_command_queue other = clCreateCommandQueue(context, device, 0, &err);
    cl_mem buffer = zero_buffer(64);
    int *values = iota(64);
    cl_event done;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64 * sizeof(int), values, 0, NULL, &done));
    CL(clFlush(queue));
    if (fixed) CL(clEnqueueMarkerWithWaitList(other, 1, &done, NULL));
    CL(clFinish(other));
    free(values); // FAULT
    EXPECT(read_int(buffer, 63) == 63);
    CL(clReleaseEvent(done));
    CL(clReleaseCommandQueue(other));
    return end();
}
