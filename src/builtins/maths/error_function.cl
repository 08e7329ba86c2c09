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
    T factor = POLYNOMIAL(erfc, (size - 3) * inverse) * inverse;
    return scaled(FMA(factor, parts.excess, factor), integer_in(parts.rounded));
}

BUILTIN T erf(T x)
{
    return ABS(x) < 1 ? small_erf(x) : COPYSIGN(1 - large_erfc(x, 6), x);
}

BUILTIN T erfc(T x)
{
    T tail = large_erfc(x, BY_TYPE(10.5, 27.5));
    return ABS(x) < (T)0.5 ? 1 - small_erf(x) : x < 0 ? 2 - tail : tail;
}

SPREAD_1(erf)
SPREAD_1(erfc)
