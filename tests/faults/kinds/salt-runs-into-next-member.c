// A 20-byte salt is copied into a 16-byte member, and overwrites the round count after it.
// expect: member-overrun
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem out = zero_buffer(16);
    int length = 20;
    cl_kernel kernel = load_kernel("stretch");
    ARG(kernel, 0, out);
    ARG(kernel, 1, length);
    launch(kernel, 16, 16);
    EXPECT(read_int(out, 0) == 3 * 190);
    return end();
}
