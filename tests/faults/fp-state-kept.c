// The host's rounding mode, trap mask and handling of denormals are unchanged by using OpenCL.
// expect: none
#include "case.h"
#include <fenv.h>
#include <float.h>

int main(void)
{
    fesetround(FE_UPWARD);
    int traps = fegetexcept();
    begin_correct();
    cl_mem buffer = iota_buffer(64);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, 64, 16);
    volatile float one = 1, smallest_normal = FLT_MIN;
    volatile float denormal = smallest_normal / 4;
    EXPECT(fegetround() == FE_UPWARD && one + smallest_normal > one);
    EXPECT(fegetexcept() == traps);
    EXPECT(denormal * 4 == smallest_normal);
    return end();
}
