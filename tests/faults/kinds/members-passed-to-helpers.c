// Helpers are given arrays inside structs, and keep to them or plainly mean the whole struct.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem in = iota_buffer(16), out = zero_buffer(16);
    cl_kernel kernel = load_kernel("gather");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 8, 8);
    EXPECT(read_int(out, 1) == 3 + 33 + 7 + 12 + 8 + 3 + 7 + 36 + 36 + 5);
    return end();
}
