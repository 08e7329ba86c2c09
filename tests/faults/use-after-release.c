// A buffer is released, another is created, and the first handle is used again.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int values[4] = {1, 2, 3, 4}, result[4] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &err);
    CL(err);
    if (!fixed) CL(clReleaseMemObject(buffer));
    zero_buffer(4); // May take over the address of the released object.
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL)); // FAULT
    EXPECT(result[3] == 4);
    if (fixed) CL(clReleaseMemObject(buffer));
    return end();
}
