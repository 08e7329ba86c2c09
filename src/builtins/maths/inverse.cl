/* The inverse trigonometric functions. */
#include "builtins/maths/real.h"

/* count * pi/2 + small, where the count is 0, 1/2, 1 or 2. */
INLINE T past_right_angles(T count, T small)
{
    return FMA(count, HALF_PI, FMA(count, HALF_PI_LOW, small));
}

/* asin(|x|) up to one half; beyond that, where the polynomial converges badly, acos(|x|) / 2. */
INLINE T folded_arcsine(T x)
{
    bool is_small = ABS(x) <= (T)0.5;
    T square = is_small ? x * x : FMA(ABS(x), -0.5, 0.5);
    T root = is_small ? ABS(x) : SQRT(square);
    return FMA(root * square, POLYNOMIAL(asin, square), root);
}

BUILTIN ROUTINE T asin(T x)
{
    T folded = folded_arcsine(x);
    return COPYSIGN(ABS(x) <= (T)0.5 ? folded : past_right_angles(1, -2 * folded), x);
}

BUILTIN ROUTINE T acos(T x)
{
    T folded = COPYSIGN(folded_arcsine(x), x);
    bool is_small = ABS(x) <= (T)0.5;
    return past_right_angles(is_small ? 1 : x < 0 ? 2 : 0, is_small ? -folded : 2 * folded);
}

/* A double would need a long polynomial up to 1, so near that the angle is taken from pi/4. */
BUILTIN ROUTINE T atan(T x)
{
    T size = ABS(x);
#if BITS(T) == 32
    T slope = size > 1 ? -1 / size : size;
    return COPYSIGN(past_right_angles(size > 1 ? 1 : 0, ODD_POLYNOMIAL(atan, slope)), x);
#else
    bool is_flat = size<M_SQRT2 - 1, is_steep = size> M_SQRT2 + 1;
    T slope = (is_flat    ? size
               : is_steep ? -1
                          : size - 1) /
              (is_flat    ? 1
               : is_steep ? size
                          : size + 1);
    T right_angles = is_flat ? 0 : is_steep ? 1 : 0.5;
    return COPYSIGN(past_right_angles(right_angles, ODD_POLYNOMIAL(short_atan, slope)), x);
#endif
}

BUILTIN ROUTINE T atan2(T y, T x)
{
    bool is_steep = ABS(y) > ABS(x), is_behind = AS(signed_word, x) < 0;
    T slope = (is_steep ? ABS(x) : ABS(y)) / (is_steep ? ABS(y) : ABS(x));
    /* Two zeros or two infinities have no quotient. */
    slope = ABS(x) != ABS(y) ? slope : y == 0 ? 0 : 1;
    slope = is_steep != is_behind ? -slope : slope;
    T right_angles = is_steep ? 1 : is_behind ? 2 : 0;
    return COPYSIGN(past_right_angles(right_angles, ODD_POLYNOMIAL(atan, slope)), y);
}

/* Dividing, unlike multiplying by the inverse, is exact for the fractions of pi that must be. */
BUILTIN T asinpi(T x)
{
    return asin(x) / (T)M_PI;
}

BUILTIN T acospi(T x)
{
    return acos(x) / (T)M_PI;
}

BUILTIN T atanpi(T x)
{
    return atan(x) / (T)M_PI;
}

BUILTIN T atan2pi(T y, T x)
{
    T diagonal = COPYSIGN(x < 0 ? 0.75 : 0.25, y);
    return ABS(x) == ABS(y) && x != 0 ? diagonal : atan2(y, x) / (T)M_PI;
}

SPREAD_1(asin)
SPREAD_1(acos)
SPREAD_1(atan)
SPREAD_2(atan2)
SPREAD_1(asinpi)
SPREAD_1(acospi)
SPREAD_1(atanpi)
SPREAD_2(atan2pi)
