/* Exponentials and the hyperbolic functions. */
#include "builtins/maths/exponential.h"

BUILTIN ROUTINE T exp(T x)
{
    T rounded = FMA(x, M_LOG2E, ROUNDER);
    T n = rounded - ROUNDER;
    T rest = FMA(n, -LN2_LOW, FMA(n, -LN2, x));
    return with_exponent(FMA(rest, POLYNOMIAL(exp, rest), 1), rounded);
}

BUILTIN ROUTINE T exp2(T x)
{
    T rounded = x + ROUNDER;
    T rest = x - (rounded - ROUNDER);
    return with_exponent(FMA(rest, POLYNOMIAL(exp2, rest), 1), rounded);
}

BUILTIN ROUTINE T exp10(T x)
{
    T rounded = FMA(x, M_LN10 / M_LN2, ROUNDER);
    T n = rounded - ROUNDER;
    T rest = FMA(n, -LOG10_2_LOW, FMA(n, -LOG10_2, x));
    return with_exponent(FMA(rest, POLYNOMIAL(exp10, rest), 1), rounded);
}

/* Beyond this, exp(-x) is nothing beside 1. */
#define NEGLIGIBLE BY_TYPE(20, 40)

/* For an x whose exponential is a normal number. */
INLINE T expm1_in_range(T x)
{
    struct exp_parts parts = exp_parts(x, -(T)0);
    T scale = AS(T, AS(word, (T)1) + (AS(word, parts.rounded) << FRACTION_BITS));
    return FMA(scale, parts.excess, scale - 1);
}

BUILTIN ROUTINE T expm1(T x)
{
    T result = COPYSIGN(expm1_in_range(x < -NEGLIGIBLE ? -NEGLIGIBLE : x), x);
    if (UNLIKELY(x > BY_TYPE(88, 709)))
        result = exp(x);
    return result;
}

/* Finite for slightly more arguments than exp(x) is. */
INLINE T half_of_exp(T x)
{
    struct exp_parts parts = exp_parts(x, -(T)0);
    return with_exponent(1 + parts.excess, parts.rounded - 1);
}

BUILTIN ROUTINE T cosh(T x)
{
    T grown = half_of_exp(ABS(x));
    return grown + (T)0.25 / grown;
}

BUILTIN ROUTINE T sinh(T x)
{
    T size = ABS(x);
    T grown = half_of_exp(size);
    return COPYSIGN(size < 1 ? ODD_POLYNOMIAL(sinh, size) : grown - (T)0.25 / grown, x);
}

BUILTIN ROUTINE T tanh(T x)
{
    T twice = 2 * ABS(x);
    T grown = expm1_in_range(twice > NEGLIGIBLE ? NEGLIGIBLE : twice);
    return COPYSIGN(grown / (grown + 2), x);
}

SPREAD_1(exp)
SPREAD_1(exp2)
SPREAD_1(exp10)
SPREAD_1(expm1)
SPREAD_1(cosh)
SPREAD_1(sinh)
SPREAD_1(tanh)
