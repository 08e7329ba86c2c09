/* Powers and roots. They are far inside the spec's 16 ulp: programs expect 10^2 to be 100. */
#include "builtins/maths/exponential.h"
#include "builtins/maths/logarithm.h"

/* exp((y + y_low) * log(x)): NaN for a negative x, and where that is zero times infinity. */
#if BITS(T) == 32
INLINE T power(T x, double y, double y_low)
{
    struct log_parts parts = log_parts(x);
    double s = parts.excess / (2.0 + parts.excess);
    double exponent = y * __builtin_fma(s, HORNER(s * s, short_log2_double), parts.exponent);
    exponent = exponent > 200 ? 200 : exponent;
    exponent = exponent < -200 ? -200 : exponent;
    double rounded = exponent + 0x1.8p52;
    double rest = exponent - (rounded - 0x1.8p52);
    double scale = as_double(as_ulong(1.0) + (as_ulong(rounded) << 52));
    return (T)(__builtin_fma(rest, HORNER(rest, short_exp2_double), 1) * scale);
}
#else
INLINE T power(T x, double y, double y_low)
{
    struct pair logarithm = log_as_pair(x);
    struct pair exponent = pair_times(logarithm, y);
    /* As in exp_parts(), but the low part is ready late, and so comes in only at the end. */
    T rounded = FMA(exponent.high, M_LOG2E, ROUNDER), n = rounded - ROUNDER;
    T rest = FMA(n, -LN2, exponent.high);
    T low = FMA(n, -LN2_LOW, FMA(logarithm.high, y_low, exponent.low));
    T beyond = rest * rest * SPLIT_POLYNOMIAL(expm1, rest);
    return with_exponent(1 + (rest + FMA(low, 1 + rest + beyond, beyond)), rounded);
}
#endif

static BUILTIN ROUTINE T real_power(T x, T y)
{
    T result = power(ABS(x), y, 0);
    if (UNLIKELY(!(x > 0) || result != result)) {
        bool is_whole = TRUNC(y) == y;
        result = is_whole && TRUNC(y / 2) != y / 2 ? COPYSIGN(result, x) : result;
        result = x < 0 && x > -INF && !is_whole ? NOT_A_NUMBER : result;
        result = y == 0 || x == 1 || (x == -1 && ABS(y) == INF) ? 1 : result;
    }
    return result;
}

/* The test is nearly always decided when the kernel is compiled. */
BUILTIN T pow(T x, T y)
{
    return y == 2 ? x * x : real_power(x, y);
}

BUILTIN ROUTINE T powr(T x, T y)
{
    return power(x, y, 0);
}

/* Each factor may add 1 ulp of a double to the error of a product. */
#define MOST_FACTORS (BITS(T) == 32 ? 1 << 20 : 10)

static BUILTIN ROUTINE T whole_power(T x, int n)
{
    uint count = n < 0 ? -(uint)n : n;
    double product = count & 1 ? x : 1, square = x;
#pragma unroll
    for (uint bit = 2; bit <= 4; bit *= 2) {
        square *= square;
        product = count & bit ? product * square : product;
    }
    for (uint left = count > MOST_FACTORS ? 0 : count / 8; UNLIKELY(left); left /= 2) {
        square *= square;
        product = left & 1 ? product * square : product;
    }
    T result = (T)product;
    if (n < 0)
        result = (T)(1 / product);
    /* A double that has left its range may have an inverse within it. */
    if (UNLIKELY(count > MOST_FACTORS ||
                 (BITS(T) == 64 && n < 0 && !is_finite_from(ABS(product), SMALLEST_NORMAL)))) {
        result = power(ABS(x), n, 0);
        result = n & 1 ? COPYSIGN(result, x) : result;
    }
    return result;
}

BUILTIN T pown(T x, int n)
{
    return n == 2 ? x * x : whole_power(x, n);
}

BUILTIN ROUTINE T rootn(T x, int n)
{
    double inverse = 1.0 / n;
    T result = power(n & 1 ? ABS(x) : x, inverse, __builtin_fma(-inverse, n, 1) * inverse);
    return n == 0 ? NOT_A_NUMBER : n & 1 ? COPYSIGN(result, x) : result;
}

/* x^(-1/3) to within 4%. The bits of a number, read as an integer, are nearly its logarithm. */
INLINE T rough_inverse_cube_root(T x)
{
    enum { DROPPED_BITS = BITS(T) == 32 ? 12 : 32 };
    const T origin = (T)(4 * (BIAS - 0.0503) / 3 * (1 << (FRACTION_BITS - DROPPED_BITS)));
    T logarithm = AS(T, AS(word, x) >> DROPPED_BITS | AS(word, ROUNDER)) - ROUNDER;
    return AS(T, AS(word, FMA(logarithm, -1.0 / 3, ROUNDER + origin)) << DROPPED_BITS);
}

/* For a positive x that is far from the denormals. Working on the inverse needs no division. */
INLINE T cube_root(T x)
{
    T inverse = rough_inverse_cube_root(x);
    T error = FMA(-(x * inverse), inverse * inverse, 1);
    /* The series of (1 - error)^(-1/3). */
    inverse = FMA(inverse * error, FMA(FMA(error, 14.0 / 81, 2.0 / 9), error, 1.0 / 3), inverse);
    if (BITS(T) == 64)
        inverse = FMA(inverse * (T)(1.0 / 3), FMA(-(x * inverse), inverse * inverse, 1), inverse);
    T slope = inverse * inverse, root = x * slope;
    return FMA(FMA(-(root * root), root, x), slope * (T)(1.0 / 3), root);
}

BUILTIN ROUTINE T cbrt(T x)
{
    T root = cube_root(ABS(x));
    if (UNLIKELY(!is_finite_from(ABS(x), BY_TYPE(0x1p-90, 0x1p-900))))
        root = is_finite_nonzero(x) ? cube_root(ABS(x) * (T)0x1p120) * (T)0x1p-40 : x;
    return COPYSIGN(root, x);
}

SPREAD_2(pow)
SPREAD_2(powr)
SPREAD_TYPED_2(T, pown, T, int)
SPREAD_TYPED_2(T, rootn, T, int)
SPREAD_1(cbrt)
