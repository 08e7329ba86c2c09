/* The native_ and half_ functions. T is float. The full functions are about as fast as rougher ones
 * could be, so only powr gives up any accuracy. */
#include "builtins/maths/real.h"

#define UNARY(name, ...)                                                                           \
    DEFINE_1(native_##name, __VA_ARGS__)                                                           \
    DEFINE_1(half_##name, __VA_ARGS__)
#define DECLARE_AT(N, name) BUILTIN TN(N) name(TN(N) x);
#define SAME_AS(name)                                                                              \
    FOR_WIDTHS(DECLARE_AT, name)                                                                   \
    UNARY(name, name(x))

SAME_AS(cos)
SAME_AS(sin)
SAME_AS(tan)
SAME_AS(exp)
SAME_AS(exp2)
SAME_AS(exp10)
SAME_AS(log)
SAME_AS(log2)
SAME_AS(log10)
SAME_AS(rsqrt)
UNARY(sqrt, SQRT(x))
UNARY(recip, 1 / x)

DEFINE_2(native_divide, x / y)
DEFINE_2(half_divide, x / y)
DEFINE_2(native_powr, exp2(log2(x) * y))
DEFINE_2(half_powr, exp2(log2(x) * y))
