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
    struct log_parts parts = log_parts(x);
    /* log(1 + f) = 2 atanh(s), with s = f / (2 + f). */
    struct pair divisor = exact_sum(2, parts.excess);
    T inverse = 1 / divisor.high;
    T s = parts.excess * inverse;
    T s_low = FMA(-s, divisor.low, FMA(-s, divisor.high, parts.excess)) * inverse;

    struct pair square = exact_product(s, s);
    struct pair cube = pair_times(square, s);
    struct pair third_order = pair_times(cube, 0x1.5555555555555p-1);
    T beyond = FMA(square.high, POLYNOMIAL(long_atanh, square.high), 0x1.5555555555555p-55);
    third_order.low = FMA(cube.high, beyond, third_order.low);
    struct pair first_order = {2 * s, 2 * FMA(s_low, square.high, s_low)};
    struct pair series = pair_sum(first_order, third_order);

    struct pair whole = pair_times((struct pair){LN2, LN2_LOW}, parts.exponent);
    return pair_sum(whole, exact_sum(series.high, series.low));
}

#endif

#endif
