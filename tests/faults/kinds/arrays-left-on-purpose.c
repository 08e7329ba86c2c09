// Trailing arrays, addresses one past the end and flat pointers leave their arrays, and mean to.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem in = iota_buffer(16), out = zero_buffer(16);
    cl_kernel kernel = load_kernel("walk");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 8, 8);
    EXPECT(read_int(out, 2) == 3 + 4 + 10 + 8 + 7 + 1);
    return end();
}
