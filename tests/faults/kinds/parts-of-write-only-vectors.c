// A write-only buffer gets stores to components, masked and atomic ones, and is read only in a branch that is not taken.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    int blends = 0;
    cl_mem out = own(clCreateBuffer(context, CL_MEM_WRITE_ONLY, 64 * 64, NULL, &err));
    cl_kernel kernel = load_kernel("scatter");
    ARG(kernel, 0, out);
    ARG(kernel, 1, blends);
    launch(kernel, 60, 20);
    EXPECT(read_int(out, 16 * 5 + 1) == 5);
    return end();
}
