// A buffer is retained for a cache that never gives it back.
// expect: leak
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = own(clCreateBuffer(context, CL_MEM_READ_WRITE, 64, NULL, &err)); // FAULT
    CL(clRetainMemObject(buffer));
    if (fixed) CL(clReleaseMemObject(buffer));
    return end();
}
