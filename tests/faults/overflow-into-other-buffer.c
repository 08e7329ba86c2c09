// A wrong offset carries writes so far from one buffer that they land inside another live one.
// expect: out-of-bounds
#include "case.h"

// Users hit the other buffer by chance. Measuring the gap makes it happen on every runtime.
static cl_long distance(cl_mem from, cl_mem to)
{
    cl_long elements = 0;
    cl_mem result = zero_buffer(2);
    cl_kernel kernel = load_kernel("distance_between");
    ARG(kernel, 0, from);
    ARG(kernel, 1, to);
    ARG(kernel, 2, result);
    launch(kernel, 1, 1);
    CL(clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof elements, &elements, 0, NULL, NULL));
    return elements;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem out = zero_buffer(1024), in = iota_buffer(1024);
    cl_long offset = 512 + (fixed ? 0 : distance(out, in));
    cl_kernel kernel = load_kernel("copy_row");
    ARG(kernel, 0, out);
    ARG(kernel, 1, in);
    ARG(kernel, 2, offset);
    launch(kernel, 64, 64);
    EXPECT(read_int(out, 512 + 63) == 63 && read_int(in, 512) == 512);
    return end();
}
