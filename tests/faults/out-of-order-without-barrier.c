// Overlapping fills on an out-of-order queue have no barrier between them.
// expect: queue-race
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_command_queue loose = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err);
    cl_mem buffer = zero_buffer(64);
    CL(clEnqueueFillBuffer(loose, buffer, &(int){1}, sizeof(int), 0, 128, 0, NULL, NULL));
    CL(clEnqueueFillBuffer(loose, buffer, &(int){2}, sizeof(int), 128, 128, 0, NULL, NULL));
    if (fixed) CL(clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL));
    CL(clEnqueueFillBuffer(loose, buffer, &(int){3}, sizeof(int), 124, 4, 0, NULL, NULL)); // FAULT
    CL(clFinish(loose));
    EXPECT(read_int(buffer, 30) == 1 && read_int(buffer, 31) == 3 && read_int(buffer, 32) == 2);
    CL(clReleaseCommandQueue(loose));
    return end();
}
