/* The core of everything that takes a logarithm. */
#ifndef BELAY_BUILTINS_MATHS_LOGARITHM_H
#define BELAY_BUILTINS_MATHS_LOGARITHM_H

#include "builtins/maths/real.h"

/* (1 + excess) * 2^exponent, with 1 + excess within a factor of sqrt(2) of 1. */
struct log_parts {
    T excess, exponent;
};

INLINE struct log_parts log_parts_of_normal(T x)
{
    word offset = AS(word, x) - AS(word, (T)M_SQRT1_2);
    word fraction = offset & (((word)1 << FRACTION_BITS) - 1);
    T excess = AS(T, fraction + AS(word, (T)M_SQRT1_2)) - 1;
#if BITS(T) == 32
    return (struct log_parts){excess, (signed_word)offset >> FRACTION_BITS};
#else
    /* AVX2 can neither convert a long nor shift it with its sign. */
    word biased = (offset + AS(word, (T)1)) >> FRACTION_BITS;
    return (struct log_parts){excess, AS(T, biased | AS(word, ROUNDER)) - (ROUNDER + BIAS)};
#endif
}

/* Where the logarithm is infinite or NaN, so is the exponent. */
INLINE struct log_parts log_parts(T x)
{
    struct log_parts parts = log_parts_of_normal(x);
    if (UNLIKELY(!is_finite_from(x, SMALLEST_NORMAL))) {
        parts = log_parts_of_normal(x * (T)0x1p64);
        T exponent = x == INF ? INF : parts.exponent - 64;
        parts.exponent = x > 0 ? exponent : x == 0 ? -INF : NOT_A_NUMBER;
    }
    return parts;
}

#if BITS(T) == 64

/* Good to about 64 bits. Where the logarithm is infinite, the low part is NaN. */
INLINE struct pair log_as_pair(T x)
{
    /* log(2), cut short so that its product with an exponent is exact. */
    const T short_ln2 = 0x1.62e42fefa38p-1, short_ln2_low = 0x1.ef35793c7673p-45;
    const T twelfth = 0x1.5555555555555p-4, twelfth_low = 0x1.5555555555555p-58;
    struct log_parts parts = log_parts(x);
    /* log(1 + f) = 2 atanh(u / 2) = u + u^3 * factor, with u = f / (1 + f / 2). */
    T f = parts.excess, inverse = 1 / (1 + f / 2), u = f * inverse;
    T u_low = FMA(-u, f / 2, f - u) * inverse;
    struct pair square = exact_product(u, u), cube = pair_times(square, u);
    T beyond = SPLIT_POLYNOMIAL(long_atanh, square.high);
    T factor = FMA(square.high, beyond, twelfth);
    T factor_low = FMA(square.high, beyond, twelfth - factor) + twelfth_low;

    T first = FMA(parts.exponent, short_ln2, u);
    T high = FMA(cube.high, factor, first);
    T low = FMA(parts.exponent, short_ln2_low, FMA(parts.exponent, short_ln2, -first) + u);
    low = FMA(u_low, FMA(square.high, 0.25, 1), low);
    low = FMA(cube.high, factor_low, FMA(cube.low, factor, low));
    return (struct pair){high, FMA(cube.high, factor, first - high) + low};
}

#endif

#endif
