// A kernel's floats are read into a static array of doubles.
// expect: type-mismatch
// says: host:   double, in 'wide'
#include "case.h"

static double wide[64];
static float narrow[64];

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = build_kernel("kernel void halve(global float *out) { out[get_global_id(0)] = get_global_id(0) / 2.0f; }", "halve");
    ARG(kernel, 0, out);
    launch(kernel, 64, 16);
    if (fixed)
        CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof narrow, narrow, 0, NULL, NULL));
    else
        CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof narrow, wide, 0, NULL, NULL)); // FAULT
    EXPECT(narrow[5] == 2.5F);
    return end();
}
