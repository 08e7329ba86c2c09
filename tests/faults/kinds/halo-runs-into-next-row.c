// A tile has no column for its halo, so the last work-item of a row reads the first element of the next.
// expect: member-overrun
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64), out = zero_buffer(64);
    cl_kernel kernel = load_kernel("differences");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 64, 64);
    EXPECT(read_int(out, 7) == 0);
    return end();
}
