/* The error function and its complement. */
#include "builtins/maths/exponential.h"

/* For |x| up to 1. */
INLINE T small_erf(T x)
{
    return FMA(x, POLYNOMIAL(erf, x * x), x);
}

/* erfc(|x|), for |x| from one half. Beyond `limit` the result is as good as that at the limit. */
INLINE T large_erfc(T x, T limit)
{
    T size = ABS(x) > limit ? limit : ABS(x);
    T inverse = 1 / (size + 3);
    struct exp_parts parts = exp_parts(-(size * size), FMA(-size, size, size * size));
    T factor = SPLIT_POLYNOMIAL(erfc, (size - 3) * inverse) * inverse;
    return scaled(FMA(factor, parts.excess, factor), integer_in(parts.rounded));
}

/* erfc(|x|), for |x| from 1, closely enough to be taken from 1. */
INLINE T erf_shortfall(T x)
{
#if BITS(T) == 32
    T exponent = POLYNOMIAL(log2_erfc, ABS(x) > 4 ? 4 : ABS(x));
    T rounded = exponent + ROUNDER;
    T rest = exponent - (rounded - ROUNDER);
    return FMA(rest, POLYNOMIAL(exp2, rest), 1) * power_of_two(integer_in(rounded));
#else
    return large_erfc(x, 6);
#endif
}

BUILTIN ROUTINE T erf(T x)
{
    T small = small_erf(x), large = COPYSIGN(1 - erf_shortfall(x), x);
    return ABS(x) < 1 ? small : large;
}

BUILTIN ROUTINE T erfc(T x)
{
    T tail = large_erfc(x, BY_TYPE(10.5, 27.5));
    return ABS(x) < (T)0.5 ? 1 - small_erf(x) : x < 0 ? 2 - tail : tail;
}

SPREAD_1(erf)
SPREAD_1(erfc)
