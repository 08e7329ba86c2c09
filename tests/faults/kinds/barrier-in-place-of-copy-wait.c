// Each tile is read after a barrier, which does not end the copy that fills it.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(128), out = zero_buffer(128);
    cl_kernel kernel = load_kernel("sum_tiles");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 32, 32);
    EXPECT(read_int(out, 0) == 31 + 63 + 95 + 127);
    return end();
}
