// A kernel marks the lowest set bit of each mask in a table of 32, and forgets that a mask may be empty.
// __builtin_ctz(0) is undefined; it usually gives 32, which is past the end.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem masks = iota_buffer(32), used = zero_buffer(32);
    cl_kernel kernel = load_kernel("mark_lowest_bits");
    ARG(kernel, 0, masks);
    ARG(kernel, 1, used);
    launch(kernel, 32, 32);
    EXPECT(read_int(used, 4) == 1 && read_int(used, 5) == 0);
    return end();
}
