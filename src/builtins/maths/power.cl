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
    exponent.low = FMA(logarithm.high, y_low, exponent.low);
    return exp_of_pair(exponent);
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

static BUILTIN ROUTINE T whole_power(T x, int n)
{
    T result = power(ABS(x), n, 0);
    return n == 0 ? 1 : n & 1 ? COPYSIGN(result, x) : result;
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

INLINE T nearer_cube_root(T root, T cube)
{
    return root - FMA(root * root, root, -cube) / (3 * (root * root));
}

BUILTIN ROUTINE T cbrt(T x)
{
    int exponent;
    T fraction = ABS(fraction_of(x, &exponent));
    int thirds = (int)((uint)(exponent + 3 * BIAS) / 3) - BIAS;
    int rest = exponent - 3 * thirds;
    T cube = fraction * power_of_two(rest);
    T root = POLYNOMIAL(cbrt, fraction) * (rest == 0 ? 1 : rest == 1 ? (T)1.259921 : (T)1.587401);
    root = nearer_cube_root(root, cube);
    if (BITS(T) == 64)
        root = nearer_cube_root(nearer_cube_root(root, cube), cube);
    return is_finite_nonzero(x) ? COPYSIGN(root * power_of_two(thirds), x) : x;
}

SPREAD_2(pow)
SPREAD_2(powr)
SPREAD_TYPED_2(T, pown, T, int)
SPREAD_TYPED_2(T, rootn, T, int)
SPREAD_1(cbrt)
