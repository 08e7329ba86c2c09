// A buffer of packed points stops after the x of its last point. The kernel loads whole points with vload3 and
// uses only x, so the two components that are past the end are read but never used.
// expect: out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int count = 32;
    cl_mem points = iota_buffer(fixed ? 3 * count : 3 * count - 2), xs = zero_buffer(count);
    cl_kernel kernel = load_kernel("take_x");
    ARG(kernel, 0, points);
    ARG(kernel, 1, xs);
    launch(kernel, count, 8);
    EXPECT(read_int(xs, count - 1) == 3 * (count - 1));
    return end();
}
