/* Integer functions, for the integer type T. */
#include "builtins/overloads.h"

#define U UNSIGNED(T)

DEFINE_2(min, __builtin_elementwise_min(x, y))
DEFINE_2(max, __builtin_elementwise_max(x, y))
DEFINE_3(clamp, __builtin_elementwise_min(__builtin_elementwise_max(x, y), z))
WIDEN_SECOND(min, T)
WIDEN_SECOND(max, T)
FOR_VECTOR_WIDTHS(CLAMP_TO_SCALARS_AT)

DEFINE_2(add_sat, __builtin_elementwise_add_sat(x, y))
DEFINE_2(sub_sat, __builtin_elementwise_sub_sat(x, y))
DEFINE_2(hadd, (x & y) + ((x ^ y) >> 1))
DEFINE_2(rhadd, (x | y) - ((x ^ y) >> 1))
DEFINE_2(rotate, __builtin_elementwise_fshl(x, x, y))
DEFINE_1(popcount, __builtin_elementwise_popcount(x))

BUILTIN T clz(T x)
{
    return __builtin_clzg((U)x, BITS(T));
}
SPREAD_1(clz)

BUILTIN T ctz(T x)
{
    return __builtin_ctzg((U)x, BITS(T));
}
SPREAD_1(ctz)

#define DISTANCES_AT(N)                                                                            \
    BUILTIN UN(N) abs(TN(N) x)                                                                     \
    {                                                                                              \
        return x < (TN(N))0 ? -CAST(U, N, x) : CAST(U, N, x);                                      \
    }                                                                                              \
    BUILTIN UN(N) abs_diff(TN(N) x, TN(N) y)                                                       \
    {                                                                                              \
        return CAST(U, N, max(x, y)) - CAST(U, N, min(x, y));                                      \
    }
FOR_WIDTHS(DISTANCES_AT)

#if BITS(T) < 64

#define WIDER_char short
#define WIDER_uchar ushort
#define WIDER_short int
#define WIDER_ushort uint
#define WIDER_int long
#define WIDER_uint ulong
#define WIDER PASTE(WIDER_, T)

BUILTIN T mul_hi(T x, T y)
{
    return (WIDER)x * y >> BITS(T);
}

BUILTIN T mad_sat(T x, T y, T z)
{
    WIDER exact = (WIDER)x * y + z;
    return exact > HIGHEST(T) ? HIGHEST(T) : exact < LOWEST(T) ? LOWEST(T) : exact;
}

BUILTIN WIDER upsample(T high, U low)
{
    return (WIDER)high << BITS(T) | low;
}
SPREAD_TYPED_2(WIDER, upsample, T, U)

#else

/* From 32-bit halves, which vector units can multiply. */
BUILTIN T mul_hi(T x, T y)
{
    T x_high = x >> 32, y_high = y >> 32;
    ulong x_low = (uint)x, y_low = (uint)y;
    T first = x_high * y_low + (x_low * y_low >> 32);
    T second = y_high * x_low + (uint)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}

BUILTIN T mad_sat(T x, T y, T z)
{
    ulong low = (ulong)x * y + z;
    T high = mul_hi(x, y) + (low < (ulong)z) - (z < 0);
    bool fits = high == -(T)((T)low < 0);
    return fits ? low : high < 0 ? LOWEST(T) : HIGHEST(T);
}

#endif

SPREAD_2(mul_hi)
SPREAD_3(mad_sat)
DEFINE_3(mad_hi, mul_hi(x, y) + z)

#if BITS(T) == 32
/* Beyond 24 bits the result is the implementation's choice. */
DEFINE_2(mul24, (x * y))
DEFINE_3(mad24, (x * y + z))
#endif

#if IS_SIGNED(T)
#define SIGN_TESTS_AT(N)                                                                           \
    BUILTIN int any(TN(N) x)                                                                       \
    {                                                                                              \
        return (PASTE(FOLD_, N)(|)) < 0;                                                           \
    }                                                                                              \
    BUILTIN int all(TN(N) x)                                                                       \
    {                                                                                              \
        return (PASTE(FOLD_, N)(&)) < 0;                                                           \
    }
#define FOLD_(op) x
#define FOLD_2(op) x.s0 op x.s1
#define FOLD_3(op) FOLD_2(op) op x.s2
#define FOLD_4(op) FOLD_3(op) op x.s3
#define FOLD_8(op) FOLD_4(op) op x.s4 op x.s5 op x.s6 op x.s7
#define FOLD_16(op) FOLD_8(op) op x.s8 op x.s9 op x.sa op x.sb op x.sc op x.sd op x.se op x.sf
FOR_WIDTHS(SIGN_TESTS_AT)
#endif
