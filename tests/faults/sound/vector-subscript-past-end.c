// Channels numbered from 1 are used as subscripts of a private int4, which Clang-based drivers allow.
// Channel 4 is past the end of the vector.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem counters = iota_buffer(64), pixels = iota_buffer(4 * 64);
    cl_kernel kernel = load_kernel("clear_channel");
    ARG(kernel, 0, counters);
    ARG(kernel, 1, pixels);
    launch(kernel, 64, 64);
    EXPECT(read_int(pixels, 14) == 14 && read_int(pixels, 15) == 0);
    return end();
}
