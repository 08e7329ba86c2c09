/* The maths functions for T = half, calculated as floats. */
#include "builtins/maths/second_result.h"

#define UNARY(f)                                                                                   \
    BUILTIN float f(float x);                                                                      \
    BUILTIN half f(half x)                                                                         \
    {                                                                                              \
        return (half)f((float)x);                                                                  \
    }                                                                                              \
    SPREAD_1(f)
/* The second parameter has the type Y, and WIDE_Y in the function for floats. */
#define MIXED(f, Y, WIDE_Y)                                                                        \
    BUILTIN float f(float x, WIDE_Y y);                                                            \
    BUILTIN half f(half x, Y y)                                                                    \
    {                                                                                              \
        return (half)f((float)x, (WIDE_Y)y);                                                       \
    }                                                                                              \
    SPREAD_TYPED_2(T, f, T, Y)
#define BINARY(f) MIXED(f, half, float)
#define TWO_RESULTS(f, R, WIDE_R)                                                                  \
    BUILTIN float f(float x, private WIDE_R *second);                                              \
    BUILTIN half f(half x, private R *second)                                                      \
    {                                                                                              \
        WIDE_R wide;                                                                               \
        half first = (half)f((float)x, &wide);                                                     \
        *second = (R)wide;                                                                         \
        return first;                                                                              \
    }                                                                                              \
    SPREAD_SECOND_RESULT(f, R, 1)

/* clang-format off */
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan)
UNARY(atanh) UNARY(atanpi) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(erf)
UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma)
UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb) UNARY(rint) UNARY(round) UNARY(rsqrt)
UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma)
UNARY(trunc)

BINARY(atan2) BINARY(atan2pi) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod)
BINARY(hypot) BINARY(maxmag) BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder)
    /* clang-format on */

    MIXED(ldexp, int, int) MIXED(pown, int, int) MIXED(rootn, int, int) WIDEN_SECOND(fmax, half)
        WIDEN_SECOND(fmin, half) WIDEN_SECOND(ldexp, int)

            TWO_RESULTS(frexp, int, int) TWO_RESULTS(lgamma_r, int, int)
                TWO_RESULTS(modf, half, float) TWO_RESULTS(sincos, half, float)

                    BUILTIN float fract(float x, private float *whole);
BUILTIN half fract(half x, private half *whole)
{
    float wide_whole;
    half fraction = (half)fract((float)x, &wide_whole);
    *whole = (half)wide_whole;
    return fraction == 1 ? 0x1.ffcp-1h : fraction;
}
SPREAD_SECOND_RESULT(fract, half, 1)

BUILTIN float remquo(float x, float y, private int *quotient);
BUILTIN half remquo(half x, half y, private int *quotient)
{
    return (half)remquo((float)x, (float)y, quotient);
}
SPREAD_SECOND_RESULT(remquo, int, 2)

BUILTIN int ilogb(float x);
BUILTIN int ilogb(half x)
{
    return ilogb((float)x);
}
SPREAD_TYPED_1(int, ilogb, half)

/* A float could round the sum onto a tie between two halves. A double cannot. */
BUILTIN half convert_half(double x);
BUILTIN half fma(half x, half y, half z)
{
    return convert_half((double)((float)x * (float)y) + (float)z);
}
SPREAD_3(fma)

BUILTIN half mad(half x, half y, half z)
{
    return (half)((float)x * (float)y + (float)z);
}
SPREAD_3(mad)
