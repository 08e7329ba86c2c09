// Two events are in an array, but the count that is waited for is 1.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("add_halves");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 32, 32);
    EXPECT(read_int(out, 3) == 3 + 35);
    return end();
}
