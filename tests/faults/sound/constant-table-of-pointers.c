// A constant table points at other constant tables, which the kernel reaches only through it.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem out = zero_buffer(2);
    cl_kernel kernel = load_kernel("second_of_each");
    ARG(kernel, 0, out);
    launch(kernel, 2, 1);
    EXPECT(read_int(out, 0) == 4 && read_int(out, 1) == 3);
    return end();
}
