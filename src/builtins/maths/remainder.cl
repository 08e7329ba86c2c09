/* Exact remainders. */
#include "builtins/maths/real.h"
#include "builtins/maths/second_result.h"

/* One division finds a quotient of up to STEP_BITS bits, or the integer after it. */
enum { STEP_BITS = FRACTION_BITS - 2, QUOTIENT_BITS = 7 };

struct division {
    T quotient, rest;
};

INLINE struct division divide_once(T dividend, T divisor)
{
    T quotient = TRUNC(dividend / divisor);
    T rest = FMA(-quotient, divisor, dividend);
    return (struct division){rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + divisor : rest};
}

/* Of |x| by |y|. Only the quotient's lowest QUOTIENT_BITS are right. */
INLINE struct division divide(T x, T y)
{
    bool is_defined = ABS(x) < INF && ABS(y) > 0;
    T rest = is_defined ? ABS(x) : NOT_A_NUMBER;
    T divisor = ABS(y);
    while (UNLIKELY(rest >= divisor * power_of_two(STEP_BITS))) {
        int rest_exponent, divisor_exponent;
        fraction_of(rest, &rest_exponent);
        T fraction = fraction_of(divisor, &divisor_exponent);
        int exponent =
            __builtin_elementwise_max(rest_exponent - STEP_BITS, divisor_exponent + QUOTIENT_BITS);
        rest = divide_once(rest, scaled(fraction, exponent)).rest;
    }
    struct division result = divide_once(rest, divisor);
    result.rest = divisor == INF ? rest : result.rest;
    return result;
}

/* Here and in remainder(), a rest that is in range proves the quotient right, and is exact. */
BUILTIN ROUTINE T fmod(T x, T y)
{
    T rest = FMA(-TRUNC(ABS(x) / ABS(y)), ABS(y), ABS(x));
    if (UNLIKELY(!(rest >= 0 && rest < ABS(y))))
        rest = divide(x, y).rest;
    return COPYSIGN(rest, x);
}

INLINE T nearest_remainder(T x, T y, private int *quotient)
{
    struct division division = divide(x, y);
    int low_bits = integer_in(division.quotient + ROUNDER);
    T shortfall = ABS(y) - division.rest;
    bool rounds_up = division.rest > shortfall || (division.rest == shortfall && (low_bits & 1));
    low_bits = (low_bits + rounds_up) & ((1 << QUOTIENT_BITS) - 1);
    *quotient = division.rest != division.rest ? 0 : (x < 0) != (y < 0) ? -low_bits : low_bits;
    return (rounds_up ? -shortfall : division.rest) * COPYSIGN(1, x);
}

BUILTIN T remquo(T x, T y, private int *quotient)
{
    return nearest_remainder(x, y, quotient);
}

BUILTIN ROUTINE T remainder(T x, T y)
{
    T rest = FMA(-RINT(ABS(x) / ABS(y)), ABS(y), ABS(x)) * COPYSIGN(1, x);
    int quotient;
    if (UNLIKELY(!(2 * ABS(rest) < ABS(y))))
        rest = nearest_remainder(x, y, &quotient);
    return rest;
}

SPREAD_2(fmod)
SPREAD_SECOND_RESULT(remquo, int, 2)
SPREAD_2(remainder)
