/* The geometric functions, for float or double. */
#include "builtins/maths/real.h"

BUILTIN T dot(T a, T b)
{
    return a * b;
}

BUILTIN T dot(TN(2) a, TN(2) b)
{
    return FMA(a.y, b.y, a.x * b.x);
}

BUILTIN T dot(TN(3) a, TN(3) b)
{
    return FMA(a.z, b.z, dot(a.xy, b.xy));
}

BUILTIN T dot(TN(4) a, TN(4) b)
{
    return FMA(a.w, b.w, dot(a.xyz, b.xyz));
}

/* Not fused, so that parallel vectors give exactly zero. */
BUILTIN TN(3) cross(TN(3) a, TN(3) b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

BUILTIN TN(4) cross(TN(4) a, TN(4) b)
{
    return (TN(4))(cross(a.xyz, b.xyz), 0);
}

BUILTIN T length(T p)
{
    return ABS(p);
}

BUILTIN T normalize(T p)
{
    return p == 0 || p != p ? p : COPYSIGN(1, p);
}

/* The spec has infinite components count as 1, and the finite ones beside them as 0. */
#define DIRECTION_OF_INFINITY(i, unused) ABS(p[i]) == INF ? COPYSIGN(1, p[i]) : 0 * p[i]

#define LENGTHS_AT(N)                                                                              \
    BUILTIN T length(TN(N) p)                                                                      \
    {                                                                                              \
        T square = dot(p, p);                                                                      \
        T result = SQRT(square);                                                                   \
        if (UNLIKELY(!is_safe_square(square))) {                                                   \
            p *= square < 1 ? SQUARE_RESCUE : 1 / SQUARE_RESCUE;                                   \
            result = SQRT(dot(p, p)) * (square < 1 ? 1 / SQUARE_RESCUE : SQUARE_RESCUE);           \
        }                                                                                          \
        return result;                                                                             \
    }                                                                                              \
    INLINE BUILTIN TN(N) extreme_direction(TN(N) p, bool is_short)                                 \
    {                                                                                              \
        /* A long vector is scaled down last, or its small components would underflow. */          \
        T down = is_short ? 1 : 1 / SQUARE_RESCUE;                                                 \
        p *= is_short ? SQUARE_RESCUE : 1;                                                         \
        if (dot(p * down, p * down) == INF) {                                                      \
            p = BY_COMPONENT(T, N, DIRECTION_OF_INFINITY, );                                       \
            down = 1;                                                                              \
        }                                                                                          \
        T square = dot(p * down, p * down);                                                        \
        return square == 0 ? p : p * (1 / SQRT(square)) * down;                                    \
    }                                                                                              \
    BUILTIN TN(N) normalize(TN(N) p)                                                               \
    {                                                                                              \
        T square = dot(p, p);                                                                      \
        TN(N) result = p * (1 / SQRT(square));                                                     \
        if (UNLIKELY(!is_safe_square(square)))                                                     \
            result = extreme_direction(p, square < 1);                                             \
        return result;                                                                             \
    }

LENGTHS_AT(2)
LENGTHS_AT(3)
LENGTHS_AT(4)

#define FOR_GEOMETRIC_WIDTHS(M) M() M(2) M(3) M(4)

#define DISTANCE_AT(N)                                                                             \
    BUILTIN T distance(TN(N) a, TN(N) b)                                                           \
    {                                                                                              \
        return length(a - b);                                                                      \
    }
FOR_GEOMETRIC_WIDTHS(DISTANCE_AT)

#if BITS(T) == 32

#define FAST_AT(N)                                                                                 \
    BUILTIN T fast_length(TN(N) p)                                                                 \
    {                                                                                              \
        return SQRT(dot(p, p));                                                                    \
    }                                                                                              \
    BUILTIN T fast_distance(TN(N) a, TN(N) b)                                                      \
    {                                                                                              \
        return fast_length(a - b);                                                                 \
    }                                                                                              \
    BUILTIN TN(N) fast_normalize(TN(N) p)                                                          \
    {                                                                                              \
        T square = dot(p, p);                                                                      \
        return p * (1 / SQRT(square == 0 ? 1 : square));                                           \
    }
FOR_GEOMETRIC_WIDTHS(FAST_AT)

/* Halves are calculated as floats. */
#define HALF_AT(N)                                                                                 \
    BUILTIN TN(N) PASTE(convert_float, N)(VECTOR(half, N));                                        \
    BUILTIN VECTOR(half, N) PASTE(convert_half, N)(TN(N));                                         \
    BUILTIN half dot(VECTOR(half, N) a, VECTOR(half, N) b)                                         \
    {                                                                                              \
        return (half)dot(PASTE(convert_float, N)(a), PASTE(convert_float, N)(b));                  \
    }                                                                                              \
    BUILTIN half length(VECTOR(half, N) p)                                                         \
    {                                                                                              \
        return (half)fast_length(PASTE(convert_float, N)(p));                                      \
    }                                                                                              \
    BUILTIN half distance(VECTOR(half, N) a, VECTOR(half, N) b)                                    \
    {                                                                                              \
        return (half)fast_distance(PASTE(convert_float, N)(a), PASTE(convert_float, N)(b));        \
    }                                                                                              \
    BUILTIN VECTOR(half, N) normalize(VECTOR(half, N) p)                                           \
    {                                                                                              \
        return PASTE(convert_half, N)(normalize(PASTE(convert_float, N)(p)));                      \
    }
FOR_GEOMETRIC_WIDTHS(HALF_AT)

BUILTIN half3 cross(half3 a, half3 b)
{
    return convert_half3(cross(convert_float3(a), convert_float3(b)));
}

BUILTIN half4 cross(half4 a, half4 b)
{
    return (half4)(cross(a.xyz, b.xyz), 0);
}

#endif
