// An in-place operation aliases its input and output, and the clean-up releases both.
// expect: invalid-handle
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int values[4] = {1, 2, 3, 4};
    cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &err);
    CL(err);
    cl_mem output = input;
    if (fixed) CL(clRetainMemObject(output));
    EXPECT(read_int(output, 3) == 4);
    CL(clReleaseMemObject(input));
    CL(clReleaseMemObject(output)); // FAULT
    return end();
}
