// A kernel picks one of two fixed places in a private array of four, and the second is numbered 4, not 3.
// That is an overrun of the array, not a write through a null pointer.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("replace_one");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 64, 64);
    EXPECT(read_int(out, 0) == 99 && read_int(out, 1) == 20);
    return end();
}
