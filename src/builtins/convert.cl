/* convert_T and convert_TN, from every type, with every rounding and saturation. */
#include "builtins/overloads.h"

enum rounding { ROUND, ROUND_rte, ROUND_rtz, ROUND_rtp, ROUND_rtn };

/* clang-format off */
#define FOR_INTEGERS(M) M(char) M(uchar) M(short) M(ushort) M(int) M(uint) M(long) M(ulong)
#define FOR_REALS(M) M(half) M(float) M(double)
/* clang-format on */

/* The power of two just above an integer type's range. */
#define BEYOND(integer, real) ((real)(HIGHEST(integer) / 2 + 1) * 2)

#if IS_REAL(T)

/* From the nearest value, which lies above or below the exact one or neither, to the one that the
 * rounding asks for. Neighbours have consecutive bit patterns, up to infinity. */
INLINE T redirect(T nearest, bool is_above, bool is_below, enum rounding rounding)
{
    SIGNED(T) bits = AS(SIGNED(T), nearest);
    SIGNED(T) up = bits < 0 ? -1 : 1;
    if (rounding == ROUND_rtz)
        bits -= bits < 0 ? is_below : is_above;
    else if (rounding == ROUND_rtp)
        bits += is_below ? up : 0;
    else if (rounding == ROUND_rtn)
        bits -= is_above ? up : 0;
    return AS(T, bits);
}

INLINE BUILTIN T converted(float x, enum rounding rounding)
{
    T nearest = (T)x;
    return BITS(T) >= 32 ? nearest : redirect(nearest, nearest > x, nearest < x, rounding);
}

INLINE BUILTIN T converted(half x, enum rounding rounding)
{
    return BITS(T) == 16 ? (T)x : (T)(float)x;
}

#if BITS(T) == 16

/* Processors do not narrow a double to a half. A float that is rounded to odd keeps enough to be
 * rounded again. */
INLINE BUILTIN T converted(double x, enum rounding rounding)
{
    float nearest = (float)x;
    uint truncated = as_uint(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(x));
    return converted(as_float(truncated | (nearest < x || nearest > x)), rounding);
}

/* An integer that a float cannot hold overflows a half anyway. */
#define FROM_INTEGER(source)                                                                       \
    INLINE BUILTIN T converted(source x, enum rounding rounding)                                   \
    {                                                                                              \
        return converted((float)x, rounding);                                                      \
    }

#else

INLINE BUILTIN T converted(double x, enum rounding rounding)
{
    T nearest = (T)x;
    return redirect(nearest, nearest > x, nearest < x, rounding);
}

#define FROM_INTEGER(source)                                                                       \
    INLINE BUILTIN T converted(source x, enum rounding rounding)                                   \
    {                                                                                              \
        T nearest = (T)x;                                                                          \
        if (BITS(source) < BITS(T))                                                                \
            return nearest;                                                                        \
        bool is_beyond = nearest >= BEYOND(source, T);                                             \
        source back = (source)(is_beyond ? 0 : nearest);                                           \
        return redirect(nearest, is_beyond || back > x, !is_beyond && back < x, rounding);         \
    }

#endif

FOR_INTEGERS(FROM_INTEGER)

/* A cast rounds to the nearest. */
#define CONVERTED_AT(N, source)                                                                    \
    INLINE BUILTIN TN(N) converted(VECTOR(source, N) x, enum rounding rounding)                    \
    {                                                                                              \
        bool is_direct = BITS(T) > 16 || (IS_REAL(source) && BITS(source) == 32);                  \
        bool is_cast = is_direct && (rounding == ROUND || rounding == ROUND_rte);                  \
        return is_cast ? CAST(T, N, x) : BY_COMPONENT(T, N, CONVERT_ONE, );                        \
    }
#define CONVERT_ONE(i, unused) converted(x[i], rounding)
#define VECTORS_FROM(source) FOR_VECTOR_WIDTHS(CONVERTED_AT, source)
FOR_INTEGERS(VECTORS_FROM)
FOR_REALS(VECTORS_FROM)

#else

#define FROM_INTEGER_AT(N, source)                                                                 \
    INLINE BUILTIN TN(N) converted(VECTOR(source, N) x, enum rounding rounding)                    \
    {                                                                                              \
        return CAST(T, N, x);                                                                      \
    }                                                                                              \
    INLINE BUILTIN TN(N) saturated(VECTOR(source, N) x, enum rounding rounding)                    \
    {                                                                                              \
        if ((ulong)HIGHEST(source) > (ulong)HIGHEST(T))                                            \
            x = __builtin_elementwise_min(x, (VECTOR(source, N))(source)HIGHEST(T));               \
        if ((long)LOWEST(source) < (long)LOWEST(T))                                                \
            x = __builtin_elementwise_max(x, (VECTOR(source, N))(source)LOWEST(T));                \
        return CAST(T, N, x);                                                                      \
    }
#define FROM_INTEGER(source) FOR_WIDTHS(FROM_INTEGER_AT, source)
FOR_INTEGERS(FROM_INTEGER)

/* A cast truncates, which is also the default rounding. */
#define FROM_REAL_AT(N, source)                                                                    \
    INLINE BUILTIN VECTOR(source, N) rounded(VECTOR(source, N) x, enum rounding rounding)          \
    {                                                                                              \
        return rounding == ROUND_rte   ? __builtin_elementwise_roundeven(x)                        \
               : rounding == ROUND_rtp ? __builtin_elementwise_ceil(x)                             \
               : rounding == ROUND_rtn ? __builtin_elementwise_floor(x)                            \
                                       : x;                                                        \
    }                                                                                              \
    INLINE BUILTIN TN(N) converted(VECTOR(source, N) x, enum rounding rounding)                    \
    {                                                                                              \
        return CAST(T, N, rounded(x, rounding));                                                   \
    }                                                                                              \
    INLINE BUILTIN TN(N) saturated(VECTOR(source, N) x, enum rounding rounding)                    \
    {                                                                                              \
        VECTOR(source, N) zero = 0, lowest = (source)LOWEST(T), highest = (source)HIGHEST(T);      \
        if (IS_SIGNED(T))                                                                          \
            x = x != x ? zero : x;                                                                 \
        x = rounded(x, rounding);                                                                  \
        x = x > lowest ? x : lowest;                                                               \
        if (BITS(T) < BITS(source))                                                                \
            return CAST(T, N, x < highest ? x : highest);                                          \
        return CAST(SIGNED(T), N, x >= BEYOND(T, source)) ? (TN(N))HIGHEST(T) : CAST(T, N, x);     \
    }
FOR_WIDTHS(FROM_REAL_AT, float)
FOR_WIDTHS(FROM_REAL_AT, double)

#define FROM_HALF_AT(N)                                                                            \
    INLINE BUILTIN TN(N) converted(VECTOR(half, N) x, enum rounding rounding)                      \
    {                                                                                              \
        return converted(CAST(float, N, x), rounding);                                             \
    }                                                                                              \
    INLINE BUILTIN TN(N) saturated(VECTOR(half, N) x, enum rounding rounding)                      \
    {                                                                                              \
        return saturated(CAST(float, N, x), rounding);                                             \
    }
FOR_WIDTHS(FROM_HALF_AT)

#endif

#define CONVERSION_AT(N, source, suffix, how, rounding)                                            \
    BUILTIN TN(N) PASTE3(convert_, TN(N), suffix)(VECTOR(source, N) x)                             \
    {                                                                                              \
        return how(x, rounding);                                                                   \
    }
#define CONVERSION(rounding, source, saturation, how)                                              \
    FOR_WIDTHS(CONVERSION_AT, source, saturation##rounding, how, ROUND##rounding)

#define PLAIN_FROM(source) FOR_ROUNDINGS(CONVERSION, source, , converted)
FOR_INTEGERS(PLAIN_FROM)
FOR_REALS(PLAIN_FROM)

#if !IS_REAL(T)
#define SATURATED_FROM(source) FOR_ROUNDINGS(CONVERSION, source, _sat, saturated)
FOR_INTEGERS(SATURATED_FROM)
FOR_REALS(SATURATED_FROM)
#endif
