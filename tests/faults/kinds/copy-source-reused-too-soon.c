// The staging array is cleared for the next step while it is still being sent.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(32), out = zero_buffer(32);
    cl_kernel kernel = load_kernel("send");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 32, 32);
    EXPECT(read_int(out, 7) == 7);
    return end();
}
