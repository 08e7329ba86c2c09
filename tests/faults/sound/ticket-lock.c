// Work-items draw tickets and spin until theirs is served. The specification does not promise that a
// spinning work-item lets the others run, but CPU drivers take them in turn, and such locks are in use.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem next = zero_buffer(1), serving = zero_buffer(1), total = zero_buffer(1);
    cl_kernel kernel = load_kernel("count_in_turn");
    ARG(kernel, 0, next);
    ARG(kernel, 1, serving);
    ARG(kernel, 2, total);
    launch(kernel, 64, 64);
    EXPECT(read_int(total, 0) == 64);
    return end();
}
