// A running total is kept in a buffer that is too short, and the kernel returns the last cell that it read.
// A bad write is dropped and a bad read gives zero, so that cell, which is past the end, must read as zero.
// expect: out-of-bounds
// options: --on-fault=continue
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 64;
    cl_mem totals = zero_buffer(fixed ? n : n / 2), last = zero_buffer(1);
    cl_kernel kernel = load_kernel("accumulate");
    ARG(kernel, 0, totals);
    ARG(kernel, 1, last);
    ARG(kernel, 2, n);
    launch(kernel, 1, 1);
    if (!fixed && read_int(last, 0) != 0) fail("a read past the end gave the value of a dropped write");
    EXPECT(read_int(last, 0) == 62 * 63 / 2);
    return end();
}
