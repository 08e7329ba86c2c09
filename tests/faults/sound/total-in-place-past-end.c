// A loop keeps a total in one cell of a buffer, which is past its end, and notes each value that it
// reads there. A bad write is dropped and a bad read gives zero, so it must note only zeros.
// expect: out-of-bounds
// options: --on-fault=continue
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 40;
    cl_mem totals = zero_buffer(fixed ? 32 : 31), noted = zero_buffer(32);
    cl_kernel kernel = load_kernel("accumulate");
    ARG(kernel, 0, totals);
    ARG(kernel, 1, noted);
    ARG(kernel, 2, n);
    launch(kernel, 32, 32);
    if (read_int(noted, 30) != n - 1 || read_int(noted, 31) != (fixed ? n - 1 : 0))
        fail("a read gave the value of a dropped write, or missed one that was made");
    return end();
}
