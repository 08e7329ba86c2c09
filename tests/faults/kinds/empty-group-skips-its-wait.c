// A work-group that finds nothing to do leaves without waiting for the tile that it has asked for.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("reverse");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 64, 32);
    EXPECT(read_int(out, 1) == 30);
    return end();
}
