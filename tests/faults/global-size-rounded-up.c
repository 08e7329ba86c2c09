// The global size is rounded up to whole work-groups, and the kernel has no guard for the extra items.
// expect: out-of-bounds
// says: the global size, 1024, is larger than the buffer's 1000 elements
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 1000;
    cl_mem squares = zero_buffer(n);
    cl_kernel kernel = load_kernel("square");
    ARG(kernel, 0, squares);
    ARG(kernel, 1, n);
    launch(kernel, (n + 63) / 64 * 64, 64);
    EXPECT(read_int(squares, 999) == 999 * 999);
    return end();
}
