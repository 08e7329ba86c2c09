/* The common functions, for the real type T. Each comparison is written the way that a vector
 * unit's minimum or maximum instruction works. */
#include "builtins/overloads.h"

/* The type to calculate in. */
#if BITS(T) == 16
#define WIDE float
#else
#define WIDE T
#endif

DEFINE_2(max, x < y ? y : x)
DEFINE_2(min, y < x ? y : x)

#define CLAMP_AT(N)                                                                                \
    BUILTIN TN(N) clamp(TN(N) x, TN(N) low, TN(N) high)                                            \
    {                                                                                              \
        x = x > low ? x : low;                                                                     \
        return x < high ? x : high;                                                                \
    }
FOR_WIDTHS(CLAMP_AT)

BUILTIN T degrees(T x)
{
    return (T)(x * (WIDE)(180 / M_PI));
}

BUILTIN T radians(T x)
{
    return (T)(x * (WIDE)(M_PI / 180));
}

#define MIX_AT(N)                                                                                  \
    BUILTIN TN(N) mix(TN(N) x, TN(N) y, TN(N) share)                                               \
    {                                                                                              \
        VECTOR(WIDE, N) from = CAST(WIDE, N, x), way = CAST(WIDE, N, y) - from;                    \
        return CAST(T, N, __builtin_elementwise_fma(way, CAST(WIDE, N, share), from));             \
    }
FOR_WIDTHS(MIX_AT)

BUILTIN T step(T edge, T x)
{
    return x < edge ? 0 : 1;
}

BUILTIN T smoothstep(T low, T high, T x)
{
    WIDE t = ((WIDE)x - low) / ((WIDE)high - low);
    t = t > 0 ? t : 0;
    t = t < 1 ? t : 1;
    return (T)(t * t * __builtin_elementwise_fma(t, (WIDE)-2, (WIDE)3));
}

BUILTIN T sign(T x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0;
}

SPREAD_1(degrees)
SPREAD_1(radians)
SPREAD_2(step)
SPREAD_3(smoothstep)
SPREAD_1(sign)

#define WITH_SCALARS_AT(N)                                                                         \
    BUILTIN TN(N) mix(TN(N) x, TN(N) y, T share)                                                   \
    {                                                                                              \
        return mix(x, y, (TN(N))share);                                                            \
    }                                                                                              \
    BUILTIN TN(N) step(T edge, TN(N) x)                                                            \
    {                                                                                              \
        return step((TN(N))edge, x);                                                               \
    }                                                                                              \
    BUILTIN TN(N) smoothstep(T low, T high, TN(N) x)                                               \
    {                                                                                              \
        return smoothstep((TN(N))low, (TN(N))high, x);                                             \
    }

WIDEN_SECOND(max, T)
WIDEN_SECOND(min, T)
FOR_VECTOR_WIDTHS(CLAMP_TO_SCALARS_AT)
FOR_VECTOR_WIDTHS(WITH_SCALARS_AT)
