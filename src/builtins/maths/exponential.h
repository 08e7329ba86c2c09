/* The core of everything that raises e to a power. */
#ifndef BELAY_BUILTINS_MATHS_EXPONENTIAL_H
#define BELAY_BUILTINS_MATHS_EXPONENTIAL_H

#include "builtins/maths/real.h"

/* near_one * 2^n, where `rounded` is n + ROUNDER. Any n will do, infinities too. */
INLINE T with_exponent(T near_one, T rounded)
{
    T result = AS(T, AS(word, near_one) + (AS(word, rounded) << FRACTION_BITS));
    T n = rounded - ROUNDER;
    if (UNLIKELY(!(ABS(n) <= BIAS - 2))) {
        result = scaled(near_one, integer_in(rounded));
        result = n > BIAS + 1 ? INF : result;
        result = n < -(BIAS + FRACTION_BITS + 2) ? 0 : result;
    }
    return result;
}

/* (1 + excess) * 2^n, where `rounded` is n + ROUNDER. */
struct exp_parts {
    T excess, rounded;
};

/* Of high + low. The excess has a small relative error even when it is tiny. */
INLINE struct exp_parts exp_parts(T high, T low)
{
    T rounded = FMA(high, M_LOG2E, ROUNDER);
    T n = rounded - ROUNDER;
    T rest_high = FMA(n, -LN2, high);
    T rest_low = FMA(n, -LN2_LOW, low);
    T rest = rest_high + rest_low;
    return (struct exp_parts){rest_high + FMA(rest * rest, POLYNOMIAL(expm1, rest), rest_low),
                              rounded};
}

INLINE T exp_of_pair(struct pair x)
{
    struct exp_parts parts = exp_parts(x.high, x.low);
    return with_exponent(1 + parts.excess, parts.rounded);
}

#endif
