/* The maths functions that are an instruction or a few. */
#include "builtins/maths/real.h"

DEFINE_1(fabs, ABS(x))
DEFINE_1(sqrt, SQRT(x))
DEFINE_1(floor, FLOOR(x))
DEFINE_1(ceil, __builtin_elementwise_ceil(x))
DEFINE_1(trunc, TRUNC(x))
DEFINE_1(rint, RINT(x))
DEFINE_2(copysign, __builtin_elementwise_copysign(x, y))
DEFINE_3(fma, __builtin_elementwise_fma(x, y, z))

#pragma OPENCL FP_CONTRACT ON
DEFINE_3(mad, (x * y + z))
#pragma OPENCL FP_CONTRACT OFF

DEFINE_2(fmin, __builtin_elementwise_minnum(x, y))
DEFINE_2(fmax, __builtin_elementwise_maxnum(x, y))

#if BITS(T) == 32
DEFINE_1(rsqrt, 1 / SQRT(x))
#else
/* A root and a quotient of floats take half as long, and their square is exact in a double. */
BUILTIN T rsqrt(T x)
{
    T rough = 1 / SQRT((float)x);
    T error = FMA(-x, rough * rough, 1);
    T result = FMA(rough * error, FMA(error, 0.375, 0.5), rough);
    if (UNLIKELY(AS(word, x) - AS(word, 0x1p-126) >= AS(word, 0x1p127) - AS(word, 0x1p-126)))
        result = 1 / SQRT(x);
    return result;
}
SPREAD_1(rsqrt)
#endif

/* A whole half would carry the number just below it up to 1. */
BUILTIN T round(T x)
{
    return TRUNC(x + COPYSIGN(AS(T, AS(word, (T)0.5) - 1), x));
}

BUILTIN T fdim(T x, T y)
{
    return x <= y ? 0 : x - y;
}

BUILTIN T maxmag(T x, T y)
{
    return ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : fmax(x, y);
}

BUILTIN T minmag(T x, T y)
{
    return ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : fmin(x, y);
}

BUILTIN T hypot(T x, T y)
{
    T square = FMA(x, x, y * y);
    T result = SQRT(square);
    if (UNLIKELY(!is_safe_square(square))) {
        T scale = square < 1 ? SQUARE_RESCUE : 1 / SQUARE_RESCUE;
        T inverse = square < 1 ? 1 / SQUARE_RESCUE : SQUARE_RESCUE;
        result = SQRT(FMA(x * scale, x * scale, y * scale * (y * scale))) * inverse;
        result = ABS(x) == INF || ABS(y) == INF ? INF : result;
    }
    return result;
}

WIDEN_SECOND(fmin, T)
WIDEN_SECOND(fmax, T)
SPREAD_1(round)
SPREAD_2(fdim)
SPREAD_2(maxmag)
SPREAD_2(minmag)
SPREAD_2(hypot)
