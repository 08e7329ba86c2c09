// A difference stencil reads the left neighbour of element 0.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(256), out = zero_buffer(256);
    cl_kernel kernel = load_kernel("difference");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 256, 64);
    EXPECT(read_int(out, 0) == 0 && read_int(out, 255) == 1);
    return end();
}
