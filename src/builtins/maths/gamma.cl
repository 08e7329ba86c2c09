/* The gamma function and its logarithm. T is double, in which floats are calculated too. */
#include "builtins/maths/exponential.h"
#include "builtins/maths/logarithm.h"
#include "builtins/maths/second_result.h"

BUILTIN T log(T x);
BUILTIN T sinpi(T x);

/* Where Stirling's series takes over. Smaller factorials come out exact. */
#define LARGE 24

static constant double stirling_double[] = {1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360,
                                            1.0 / 12};

/* lgamma(x) = (x - 1/2) (log(x) - 1) - 1/2 + log(2 pi) / 2 + series. */
INLINE struct pair large_lgamma(T x)
{
    struct pair logarithm = pair_sum(log_as_pair(x), (struct pair){-1, 0});
    T inverse = 1 / x;
    struct pair rest = {0x1.d67f1c864beb5p-1 - 0.5, -0x1.65b5a1b7ff5dfp-55};
    rest = pair_sum(rest, (struct pair){inverse * POLYNOMIAL(stirling, inverse * inverse), 0});
    return pair_sum(pair_times(logarithm, x - 0.5), rest);
}

/* lgamma of the number between 1.5 and 2.5 that is a whole number of steps from x. */
INLINE T central_lgamma(T x)
{
    T offset = x - RINT(x);
    return offset * POLYNOMIAL(lgamma, offset);
}

/* What those steps multiply gamma by if x is above 2, or divide it by if x is below. */
INLINE T product_of_steps(T x)
{
    T nearest = RINT(x);
    T factor = nearest > 2 ? x - (nearest - 2) : x;
    struct pair product = {1, 0};
    for (T left = ABS(nearest - 2); left > 0; left--, factor++)
        product = pair_times(product, factor);
    return product.high + product.low;
}

INLINE bool is_pole(T x)
{
    return x <= 0 && FLOOR(x) == x;
}

BUILTIN ROUTINE T tgamma(T x)
{
    T result;
    if (ABS(x) < LARGE) {
        T central = exp_of_pair((struct pair){central_lgamma(x), 0});
        T steps = product_of_steps(x);
        result = x > 2 ? central * steps : central / steps;
    } else {
        /* Beyond 200 the result is zero or infinite. gamma(-x) = pi / (x sinpi(-x) gamma(x)). */
        struct pair logarithm = large_lgamma(ABS(x) > 200 ? 200 : ABS(x));
        T sign = COPYSIGN(1, x);
        struct exp_parts parts = exp_parts(sign * logarithm.high, sign * logarithm.low);
        T factor = x > 0 ? 1 : M_PI / (-x * sinpi(x));
        result = scaled(FMA(factor, parts.excess, factor), integer_in(parts.rounded));
    }
    return x == 0 ? 1 / x : is_pole(x) ? NOT_A_NUMBER : result;
}

INLINE T log_of_gamma(T x, private int *sign)
{
    T size = ABS(x);
    bool is_small = size < LARGE;
    T base, operand;
    if (is_small) {
        base = central_lgamma(x);
        operand = product_of_steps(x);
    } else {
        struct pair logarithm = large_lgamma(size);
        base = logarithm.high == INF ? INF : logarithm.high + logarithm.low;
        base = COPYSIGN(base, x);
        operand = x > 0 ? 1 : size * sinpi(x) * M_1_PI;
    }
    *sign = is_pole(x) || x != x ? 0 : operand < 0 ? -1 : 1;
    T result = FMA(x > 2 ? 1 : -1, log(ABS(operand)), base) + 0;
    return is_pole(x) || size == INF ? INF : result;
}

BUILTIN T lgamma_r(T x, private int *sign)
{
    return log_of_gamma(x, sign);
}

BUILTIN ROUTINE T lgamma(T x)
{
    int sign;
    return log_of_gamma(x, &sign);
}

BUILTIN float tgamma(float x)
{
    return (float)tgamma((double)x);
}

BUILTIN float lgamma_r(float x, private int *sign)
{
    return (float)lgamma_r((double)x, sign);
}

BUILTIN float lgamma(float x)
{
    return (float)lgamma((double)x);
}

#define SPREAD_ALL                                                                                 \
    SPREAD_1(tgamma)                                                                               \
    SPREAD_1(lgamma)                                                                               \
    SPREAD_SECOND_RESULT(lgamma_r, int, 1)

SPREAD_ALL
#undef T
#define T float
SPREAD_ALL
