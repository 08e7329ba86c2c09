// A copy reads a part of a buffer that the host has mapped for writing.
// expect: mapped-use
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t half = 1024 * sizeof(int);
    cl_mem whole = iota_buffer(2048), target = zero_buffer(1024);
    cl_buffer_region region = {half, half};
    cl_mem upper = own(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err));
    int *view = clEnqueueMapBuffer(queue, whole, CL_TRUE, CL_MAP_WRITE, fixed ? 0 : half, half, 0, NULL, NULL, &err);
    CL(clEnqueueCopyBuffer(queue, upper, target, 0, 0, half, 0, NULL, NULL)); // FAULT
    CL(clEnqueueUnmapMemObject(queue, whole, view, 0, NULL, NULL));
    EXPECT(read_int(target, 0) == 1024);
    return end();
}
