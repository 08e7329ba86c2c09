/* Logarithms and the inverse hyperbolic functions. */
#include "builtins/maths/logarithm.h"

/* log(1 + f) - f + addend */
INLINE T log_tail(T f, T addend)
{
#if BITS(T) == 32
    return FMA(f * f, POLYNOMIAL(log1p, f), addend);
#else
    /* log(1 + f) = 2 atanh(s), and 2s = f - sf. */
    T s = f / (2 + f);
    return FMA(s, FMA(s * s, POLYNOMIAL(atanh, s * s), -f), addend);
#endif
}

BUILTIN ROUTINE T log(T x)
{
    struct log_parts parts = log_parts(x);
    return FMA(parts.exponent, LN2, log_tail(parts.excess, parts.excess));
}

BUILTIN ROUTINE T log2(T x)
{
    struct log_parts parts = log_parts(x);
    return FMA(log_tail(parts.excess, parts.excess), M_LOG2E, parts.exponent);
}

/* Takes more care than the limit asks for, because programs count digits with it. */
BUILTIN ROUTINE T log10(T x)
{
    struct log_parts parts = log_parts(x);
    T small = FMA(log_tail(parts.excess, -(T)0), M_LOG10E, parts.exponent * LOG10_2_LOW);
    T result = FMA(parts.exponent, LOG10_2, FMA(parts.excess, M_LOG10E, small));
    return ABS(parts.exponent) == INF ? parts.exponent : result;
}

/* log((1 + x) * 2^doublings) */
INLINE T log1p_doubled(T x, T doublings)
{
    T sum = 1 + x;
    struct log_parts parts = log_parts(sum);
    T exponent = parts.exponent + doublings;
    T lost = (x - (sum - 1)) / sum;
    T tail = log_tail(parts.excess, FMA(exponent, LN2_LOW, lost));
    return ABS(exponent) == INF ? exponent : FMA(exponent, LN2, parts.excess + tail);
}

BUILTIN ROUTINE T log1p(T x)
{
    return COPYSIGN(log1p_doubled(x, 0), x);
}

/* Beyond this, 1 is nothing beside x. */
#define HUGE BY_TYPE(0x1p26, 0x1p55)

BUILTIN ROUTINE T asinh(T x)
{
    T size = ABS(x);
    T excess = FMA(size, size / (1 + SQRT(FMA(x, x, 1))), size);
    return COPYSIGN(log1p_doubled(size > HUGE ? size : excess, size > HUGE ? 1 : 0), x);
}

BUILTIN ROUTINE T acosh(T x)
{
    T above = x < 1 ? NOT_A_NUMBER : x - 1;
    T excess = above + SQRT(FMA(above, above, 2 * above));
    return log1p_doubled(x > HUGE ? x : excess, x > HUGE ? 1 : 0);
}

BUILTIN ROUTINE T atanh(T x)
{
    T size = ABS(x) > 1 ? NOT_A_NUMBER : ABS(x);
    return COPYSIGN(log1p_doubled(2 * size / (1 - size), 0) / 2, x);
}

SPREAD_1(log)
SPREAD_1(log2)
SPREAD_1(log10)
SPREAD_1(log1p)
SPREAD_1(asinh)
SPREAD_1(acosh)
SPREAD_1(atanh)
