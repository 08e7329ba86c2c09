// CL_MEM_COPY_HOST_PTR is given the size of a pointer per element instead of the size of an int.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *values = iota(512);
    size_t bytes = 512 * (fixed ? sizeof *values : sizeof values);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values, &err); // FAULT
    own(buffer);
    EXPECT(read_int(buffer, 511) == 511);
    free(values);
    return end();
}
