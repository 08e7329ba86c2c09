// A loop keeps only the last of the events that its copies give, and waits for that.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(128), out = zero_buffer(128);
    cl_kernel kernel = load_kernel("gather_rows");
    ARG(kernel, 0, in);
    ARG(kernel, 1, out);
    launch(kernel, 32, 32);
    EXPECT(read_int(out, 1) == 65);
    return end();
}
