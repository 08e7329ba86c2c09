// Two buffers take turns, but the kernel reads the one that is being filled.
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
    EXPECT(read_int(out, 1) == 1 + 33 + 65);
    return end();
}
