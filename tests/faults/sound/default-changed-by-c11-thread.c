// A thread of C11's replaces a default argument and launches. Once it is joined, the main thread launches again.
// expect: none
// sanitizer: no
#include "case.h"
#include <threads.h>

static int tune(void *kernel)
{
    int step = 5;
    ARG(kernel, 1, step);
    launch(kernel, 64, 16);
    return 0;
}

int main(void)
{
    begin_correct();
    cl_kernel kernel = build_kernel("kernel void add(global int *a, int step) { a[get_global_id(0)] += step; }", "add");
    cl_mem data = zero_buffer(64);
    int step = 1;
    ARG(kernel, 0, data);
    ARG(kernel, 1, step);
    thrd_t tuner;
    EXPECT(thrd_create(&tuner, tune, kernel) == thrd_success && thrd_join(tuner, NULL) == thrd_success);
    launch(kernel, 64, 16);
    EXPECT(read_int(data, 0) == 10);
    return end();
}
