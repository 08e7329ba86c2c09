// A kernel ends with an asynchronous copy of its results still under way.
// expect: unwaited-copy
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem out = zero_buffer(128);
    cl_kernel kernel = load_kernel("squares");
    ARG(kernel, 0, out);
    launch(kernel, 128, 32);
    EXPECT(read_int(out, 127) == 127 * 127);
    return end();
}
