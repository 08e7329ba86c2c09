// A private array is initialised with string literals, and the kernel reads a letter of each.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem out = zero_buffer(3);
    cl_kernel kernel = load_kernel("initials");
    ARG(kernel, 0, out);
    launch(kernel, 3, 1);
    EXPECT(read_int(out, 0) == 'r' && read_int(out, 1) == 'g' && read_int(out, 2) == 'b');
    return end();
}
