/* Taking numbers apart and putting them together. */
#include "builtins/maths/real.h"
#include "builtins/maths/second_result.h"

BUILTIN T frexp(T x, private int *exponent)
{
    T fraction = fraction_of(x, exponent);
    *exponent = is_finite_nonzero(x) ? *exponent : 0;
    return is_finite_nonzero(x) ? fraction : x;
}

INLINE int limited(int value, int limit)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(value, -limit), limit);
}

BUILTIN T ldexp(T x, int shift)
{
    T result = x * power_of_two(shift);
    if (UNLIKELY(shift != limited(shift, BIAS - 1))) {
        int exponent;
        T fraction = frexp(x, &exponent);
        result = scaled(fraction, limited(exponent + limited(shift, 4 * BIAS), 2 * BIAS - 4));
    }
    return result;
}

BUILTIN int ilogb(T x)
{
    int exponent = (int)(AS(word, ABS(x)) >> FRACTION_BITS) - BIAS;
    if (UNLIKELY(!is_finite_from(ABS(x), SMALLEST_NORMAL))) {
        fraction_of(x, &exponent);
        exponent = is_finite_nonzero(x) ? exponent - 1 : x == 0 ? FP_ILOGB0 : INT_MAX;
    }
    return exponent;
}

BUILTIN T logb(T x)
{
    T exponent = AS(T, AS(word, ABS(x)) >> FRACTION_BITS | AS(word, ROUNDER)) - (ROUNDER + BIAS);
    if (UNLIKELY(!is_finite_from(ABS(x), SMALLEST_NORMAL)))
        exponent = is_finite_nonzero(x) ? (T)ilogb(x) : x == 0 ? -INF : ABS(x);
    return exponent;
}

BUILTIN T fract(T x, private T *whole)
{
    T below_one = AS(T, AS(word, (T)1) - 1);
    *whole = FLOOR(x);
    T fraction = x - *whole;
    fraction = below_one < fraction ? below_one : fraction;
    return x == 0 || ABS(x) == INF ? COPYSIGN(0, x) : fraction;
}

BUILTIN T modf(T x, private T *whole)
{
    *whole = TRUNC(x);
    return COPYSIGN(ABS(x) == INF ? 0 : x - *whole, x);
}

SPREAD_SECOND_RESULT(frexp, int, 1)
SPREAD_TYPED_2(T, ldexp, T, int)
WIDEN_SECOND(ldexp, int)
SPREAD_TYPED_1(int, ilogb, T)
SPREAD_1(logb)
SPREAD_SECOND_RESULT(fract, T, 1)
SPREAD_SECOND_RESULT(modf, T, 1)
