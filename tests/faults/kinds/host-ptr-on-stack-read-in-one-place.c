// One element is read from the stack array behind a buffer, without a map. Belay cannot see that, and must say so.
// expect: unchecked
// says: checked only in part
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int counts[256] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof counts, counts, &err); // FAULT
    CL(err);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, 256, 64); // FAULT
    if (fixed) CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL));
    if (counts[37] != 1) fail("the value");
    CL(clReleaseMemObject(buffer));
    return end();
}
