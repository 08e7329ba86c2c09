// A value below the lowest bin is counted in the member before the histogram, in a buffer.
// expect: member-overrun
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(16), out = zero_buffer(16);
    cl_kernel kernel = load_kernel("count");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 16, 16);
    EXPECT(read_int(out, 1) == 6);
    return end();
}
