/* What the maths files share, for T = float or double. They use polynomials and no look-up tables,
 * which vectorise badly, and keep rare cases behind a branch that vectors can skip. */
#ifndef BELAY_BUILTINS_MATHS_REAL_H
#define BELAY_BUILTINS_MATHS_REAL_H

#include "builtins/maths/terms.h"
#include "builtins/overloads.h"

#if BITS(T) == 32
#define BY_TYPE(for_float, for_double) ((T)(for_float))
enum { FRACTION_BITS = 23, BIAS = 127 };
#else
#define BY_TYPE(for_float, for_double) ((T)(for_double))
enum { FRACTION_BITS = 52, BIAS = 1023 };
#endif

typedef UNSIGNED(T) word;
typedef SIGNED(T) signed_word;

#define INF ((T)INFINITY)
#define NOT_A_NUMBER ((T)__builtin_nanf(""))
#define SMALLEST_NORMAL BY_TYPE(FLT_MIN, DBL_MIN)
#define SIGN_BIT ((word)1 << (BITS(T) - 1))

/* A name that ends in _LOW is what rounding left out of the constant before it. */
#define LN2 ((T)M_LN2)
#define LN2_LOW BY_TYPE(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56)
#define LOG10_2 ((T)0x1.34413509f79ffp-2)
#define LOG10_2_LOW BY_TYPE(-0x1.ec10cp-27, -0x1.9dc1da994fd21p-59)
#define HALF_PI ((T)M_PI_2)
#define HALF_PI_LOW BY_TYPE(-0x1.777a5cp-25, 0x1.1a62633145c07p-54)
#define HALF_PI_LOWER BY_TYPE(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110)

#define FMA(a, b, c) __builtin_elementwise_fma((T)(a), (T)(b), (T)(c))
#define COPYSIGN(magnitude, sign) __builtin_elementwise_copysign((T)(magnitude), (T)(sign))
#define ABS __builtin_elementwise_abs
#define SQRT __builtin_elementwise_sqrt
#define FLOOR __builtin_elementwise_floor
#define TRUNC __builtin_elementwise_trunc
#define RINT __builtin_elementwise_roundeven

/* Each step of Horner's rule waits for the last. With `is_split`, the high terms are taken as two
 * chains in x^2, and only the lowest, which decide the accuracy, one after another. That takes more
 * registers, and pays only in a function that is one long chain. */
enum { LAST_TERMS = 1 };

#define DEFINE_HORNER(type)                                                                        \
    INLINE BUILTIN type horner(type x, constant type *terms, int count, bool is_split)             \
    {                                                                                              \
        int split = is_split ? (count - LAST_TERMS) & ~1 : 1;                                      \
        type sum = terms[0];                                                                       \
        if (split > 1) {                                                                           \
            type other = terms[1];                                                                 \
            _Pragma("unroll") for (int i = 2; i < split; i += 2)                                   \
            {                                                                                      \
                sum = __builtin_elementwise_fma(sum, x * x, terms[i]);                             \
                other = __builtin_elementwise_fma(other, x * x, terms[i + 1]);                     \
            }                                                                                      \
            sum = __builtin_elementwise_fma(sum, x, other);                                        \
        }                                                                                          \
        _Pragma("unroll") for (int i = split; i < count; i++) sum =                                \
            __builtin_elementwise_fma(sum, x, terms[i]);                                           \
        return sum;                                                                                \
    }
DEFINE_HORNER(float)
DEFINE_HORNER(double)

#define HORNER(x, terms) horner(x, terms, sizeof(terms) / sizeof(terms[0]), false)
#define SPLIT_HORNER(x, terms) horner(x, terms, sizeof(terms) / sizeof(terms[0]), true)
/* The polynomial of that name in terms.h. */
#define POLYNOMIAL(name, x) HORNER(x, PASTE(name##_, T))
#define SPLIT_POLYNOMIAL(name, x) SPLIT_HORNER(x, PASTE(name##_, T))

/* x + x^3 P(x^2). It loses the sign of a zero. */
#define ODD_POLYNOMIAL(name, x) FMA((x) * (x) * (x), POLYNOMIAL(name, (x) * (x)), x)

/* Adding ROUNDER rounds a number to an integer, which then stands in the sum's lowest bits. */
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)

INLINE int integer_in(T rounded)
{
    return (int)(AS(word, rounded) - AS(word, ROUNDER));
}

/* For the exponent of a normal number. */
INLINE T power_of_two(int exponent)
{
    return AS(T, (word)(uint)(exponent + BIAS) << FRACTION_BITS);
}

/* x * 2^exponent, rounded once, for an x near 1 and up to twice the range of exponents. */
INLINE T scaled(T x, int exponent)
{
    return x * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

/* For a positive `low`. On the bits, x >= low && x < INF is a single comparison. */
INLINE bool is_finite_from(T x, T low)
{
    return AS(word, x) - AS(word, low) < AS(word, INF) - AS(word, low);
}

INLINE bool is_finite_nonzero(T x)
{
    return is_finite_from(ABS(x), AS(T, (word)1));
}

/* What frexp() gives for a finite number other than zero. */
INLINE T fraction_of(T x, private int *exponent)
{
    bool is_denormal = ABS(x) < SMALLEST_NORMAL;
    word bits = AS(word, is_denormal ? x * (T)0x1p64 : x);
    *exponent = (int)((bits & ~SIGN_BIT) >> FRACTION_BITS) - (is_denormal ? BIAS + 63 : BIAS - 1);
    return AS(T, (bits & ~AS(word, INF)) | AS(word, (T)0.5));
}

/* Whether a sum of squares has neither overflowed nor lost bits to underflow. If it has, scaling
 * what was squared by SQUARE_RESCUE or its inverse brings it into range. */
#define SQUARE_RESCUE BY_TYPE(0x1p100, 0x1p600)
INLINE bool is_safe_square(T square)
{
    return is_finite_from(square, BY_TYPE(0x1p-100, 0x1p-960));
}

/* A number with twice the precision: the sum of both members. */
struct pair {
    T high, low;
};

INLINE struct pair exact_product(T a, T b)
{
    return (struct pair){a * b, FMA(a, b, -(a * b))};
}

/* `larger` may also be zero. */
INLINE struct pair exact_sum(T larger, T smaller)
{
    T sum = larger + smaller;
    return (struct pair){sum, smaller - (sum - larger)};
}

INLINE struct pair pair_times(struct pair a, T b)
{
    struct pair product = exact_product(a.high, b);
    return (struct pair){product.high, FMA(a.low, b, product.low)};
}

INLINE struct pair pair_sum(struct pair larger, struct pair smaller)
{
    struct pair sum = exact_sum(larger.high, smaller.high);
    return (struct pair){sum.high, sum.low + (larger.low + smaller.low)};
}

#endif
