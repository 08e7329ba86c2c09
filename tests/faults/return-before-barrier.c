// The bounds guard returns early, so part of the last work-group never reaches the barrier.
// expect: barrier-divergence
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 100;
    cl_mem data = iota_buffer(n);
    cl_kernel kernel = load_kernel("subtract_group_head");
    ARG(kernel, 0, data);
    ARG(kernel, 1, n);
    launch(kernel, 128, 64);
    EXPECT(read_int(data, 99) == 99 - 64);
    return end();
}
