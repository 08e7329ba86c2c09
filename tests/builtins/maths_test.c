/* The maths functions against the C library's long double ones, within the spec's limits.
 * MATHS_TEST_ROUNDS=N repeats the sweep with new numbers and prints each function's worst error. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "device.h"
#include "numbers.h"
#include "support/check.h"

typedef long double real;

enum { SAMPLES = 4096, PAIRS = SPECIAL_COUNT * SPECIAL_COUNT };

/* The kernel's n is y as an integer. */
static int whole(real y)
{
    return isnan(y) ? 0 : (int)fmaxl(fminl(y, INT_MAX), INT_MIN);
}

static real sin_pi(real x)
{
    real turn = remainderl(x, 2);
    real folded = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
    return folded == 0 ? copysignl(0, x) : sinl(M_PIl * folded);
}

static real cos_pi(real x)
{
    return sinl(M_PIl * (0.5 - fabsl(remainderl(x, 2))));
}

static real root_n(real x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static real pow_r(real x, real y)
{
    bool is_undefined = ((x == 0 || isinf(x)) && y == 0) || (x == 1 && isinf(y));
    return x < 0 || is_undefined || isnan(x) || isnan(y) ? NAN : powl(fabsl(x), y);
}

static real low_quotient(real x, real y)
{
    if (isnan(remainderl(x, y)))
        return 0;
    real rest = fmodl(fabsl(x), 128 * fabsl(y));
    real quotient = fmodl(rintl((rest - remainderl(rest, fabsl(y))) / fabsl(y)), 128);
    return (x < 0) != (y < 0) ? 0 - quotient : quotient;
}

static real fraction(real x)
{
    int exponent = 0;
    return frexpl(x, &exponent);
}

/* The call, the exact result, and the limits in ulp for half and for the wider types. */
#define FUNCTIONS(F)                                                                               \
    F(acos, "acos(x)", acosl(x), 2, 4)                                                             \
    F(acosh, "acosh(x)", acoshl(x), 2, 4)                                                          \
    F(acospi, "acospi(x)", acosl(x) / M_PIl, 2, 5)                                                 \
    F(asin, "asin(x)", asinl(x), 2, 4)                                                             \
    F(asinh, "asinh(x)", asinhl(x), 2, 4)                                                          \
    F(asinpi, "asinpi(x)", asinl(x) / M_PIl, 2, 5)                                                 \
    F(atan, "atan(x)", atanl(x), 2, 5)                                                             \
    F(atan2, "atan2(x, y)", atan2l(x, y), 2, 6)                                                    \
    F(atanh, "atanh(x)", atanhl(x), 2, 5)                                                          \
    F(atanpi, "atanpi(x)", atanl(x) / M_PIl, 2, 5)                                                 \
    F(atan2pi, "atan2pi(x, y)", atan2l(x, y) / M_PIl, 2, 6)                                        \
    F(cbrt, "cbrt(x)", cbrtl(x), 2, 2)                                                             \
    F(ceil, "ceil(x)", ceill(x), 0, 0)                                                             \
    F(cos, "cos(x)", cosl(x), 2, 4)                                                                \
    F(cosh, "cosh(x)", coshl(x), 2, 4)                                                             \
    F(cospi, "cospi(x)", cos_pi(x), 2, 4)                                                          \
    F(erf, "erf(x)", erfl(x), 4, 16)                                                               \
    F(erfc, "erfc(x)", erfcl(x), 4, 16)                                                            \
    F(exp, "exp(x)", expl(x), 2, 3)                                                                \
    F(exp2, "exp2(x)", exp2l(x), 2, 3)                                                             \
    F(exp10, "exp10(x)", exp10l(x), 2, 3)                                                          \
    F(expm1, "expm1(x)", expm1l(x), 2, 3)                                                          \
    F(fdim, "fdim(x, y)", fdiml(x, y), 0.5, 0.5)                                                   \
    F(fma, "fma(x, y, x)", fmal(x, y, x), 0.5, 0.5)                                                \
    F(fmod, "fmod(x, y)", fmodl(x, y), 0, 0)                                                       \
    F(fract, "fract(x, &t)", isinf(x) || x == 0 ? copysignl(0, x) : x - floorl(x), 2, 1)           \
    F(floor, "(fract(x, &t), t)", floorl(x), 0, 0)                                                 \
    F(frexp, "frexp(x, &n)", fraction(x), 0, 0)                                                    \
    F(hypot, "hypot(x, y)", hypotl(x, y), 2, 4)                                                    \
    F(ldexp, "ldexp(x, n)", ldexpl(x, whole(y)), 0.5, 0.5)                                         \
    F(lgamma, "lgamma(fabs(x))", lgammal(fabsl(x)), 4, 16)                                         \
    F(log, "log(x)", logl(x), 2, 3)                                                                \
    F(log2, "log2(x)", log2l(x), 2, 3)                                                             \
    F(log10, "log10(x)", log10l(x), 2, 3)                                                          \
    F(log1p, "log1p(x)", log1pl(x), 2, 2)                                                          \
    F(logb, "logb(x)", logbl(x), 0, 0)                                                             \
    F(modf, "modf(x, &t)", copysignl(isinf(x) ? 0 : x - truncl(x), x), 0, 0)                       \
    F(pow, "pow(x, y)", powl(x, y), 4, 16)                                                         \
    F(pown, "pown(x, n)", powl(x, whole(y)), 4, 16)                                                \
    F(powr, "powr(x, y)", pow_r(x, y), 4, 16)                                                      \
    F(remainder, "remainder(x, y)", remainderl(x, y), 0, 0)                                        \
    F(remquo, "(remquo(x, y, &n), n)", low_quotient(x, y), 0, 0)                                   \
    F(rint, "rint(x)", rintl(x), 0, 0)                                                             \
    F(rootn, "rootn(x, n)", root_n(x, whole(y)), 4, 16)                                            \
    F(round, "round(x)", roundl(x), 0, 0)                                                          \
    F(rsqrt, "rsqrt(x)", 1 / sqrtl(x), 1, 2)                                                       \
    F(sin, "sin(x)", sinl(x), 2, 4)                                                                \
    F(sincos, "sincos(x, &t)", sinl(x), 2, 4)                                                      \
    F(cossin, "(sincos(x, &t), t)", cosl(x), 2, 4)                                                 \
    F(sinh, "sinh(x)", sinhl(x), 2, 4)                                                             \
    F(sinpi, "sinpi(x)", sin_pi(x), 2, 4)                                                          \
    F(tan, "tan(x)", tanl(x), 2, 5)                                                                \
    F(tanh, "tanh(x)", tanhl(x), 2, 5)                                                             \
    F(tanpi, "tanpi(x)", sin_pi(x) / cos_pi(x), 2, 6)                                              \
    F(tgamma, "tgamma(x)", tgammal(x), 4, 16)                                                      \
    F(length, "length((T2)(x, y))", sqrtl(x *x + y * y), 1.25, 3.75)

#define DEFINE_EXACT(name, call, exact, half_ulp, wide_ulp)                                        \
    static real exact_##name(real x, real y)                                                       \
    {                                                                                              \
        (void)y;                                                                                   \
        return exact;                                                                              \
    }
FUNCTIONS(DEFINE_EXACT)

#define ROW(name, call, exact, half_ulp, wide_ulp) {call, exact_##name, half_ulp, wide_ulp},
static const struct function {
    const char *call;
    real (*exact)(real x, real y);
    double half_ulp, wide_ulp;
} functions[] = {FUNCTIONS(ROW)};

static real error_in_ulp(const struct number_type *type, real found, real exact)
{
    if (isnan(found) || isnan(exact))
        return isnan(found) && isnan(exact) ? 0 : INFINITY;
    if (exact == 0)
        return found == 0 && !signbit(found) == !signbit(exact) ? 0 : INFINITY;
    /* Infinity stands where the next number would be. */
    real beyond = number_highest(type) + number_ulp(type, INFINITY);
    if (isinf(exact) && !isinf(found))
        return INFINITY;
    found = fmaxl(fminl(found, beyond), -beyond);
    exact = fmaxl(fminl(exact, beyond), -beyond);
    return fabsl(found - exact) / number_ulp(type, exact);
}

static char *source_for(const struct number_type *type)
{
    struct text source = {0};
    text_printf(&source,
                "%s#define W %s\n#define T %s\n#define T2 %s2\n"
                "kernel void test(global ulong *xs, global ulong *ys, global ulong *out) {\n"
                "size_t i = get_global_id(0); T x = LOAD(T, W, xs[i]), y = LOAD(T, W, ys[i]), t;\n",
                number_macros, type->word, type->name, type->name);
    for (size_t f = 0; f < COUNT(functions); f++)
        text_printf(&source, "{ int n = convert_int_sat(y); out[%zu + i] = SAVE(W, (T)%s); }\n",
                    f * SAMPLES, functions[f].call);
    text_puts(&source, "}");
    return text_take(&source);
}

static uint64_t xs[SAMPLES], ys[SAMPLES], results[COUNT(functions)][SAMPLES];

/* Raises `worst` to the largest error, and says whether that is within the limit. */
static bool check_function(const struct number_type *type, size_t f, real *worst)
{
    /* The reference is rounded too, by a small part of a double's ulp. */
    real limit = (type->bits == 16 ? functions[f].half_ulp : functions[f].wide_ulp) + 0x1p-10;
    for (size_t i = 0; i < SAMPLES; i++) {
        real x = number_value(type, xs[i]);
        real y = number_value(type, ys[i]);
        real found = number_value(type, results[f][i]);
        real exact = functions[f].exact(x, y);
        real error = error_in_ulp(type, found, exact);
        *worst = fmaxl(*worst, error);
        if (error > limit) {
            print_error("%s %s with x = %a and y = %a is %a, not %a: %.2Lf ulp\n", type->name,
                        functions[f].call, (double)x, (double)y, (double)found, (double)exact,
                        error);
            return false;
        }
    }
    return true;
}

static void stays_within_the_limits(void **state)
{
    const struct number_type *type = *state;
    const char *asked = getenv("MATHS_TEST_ROUNDS");
    char *source = source_for(type);
    real worst[COUNT(functions)] = {0};
    uint64_t seed = 1;
    bool is_accurate = true;
    for (long round = 0; round < (asked ? strtol(asked, NULL, 10) : 1) && is_accurate; round++) {
        for (unsigned i = 0; i < SAMPLES; i++) {
            bool is_special = round == 0 && i < PAIRS;
            xs[i] = is_special ? number_special(type, i) : number_random(type, &seed);
            ys[i] =
                is_special ? number_special(type, i / SPECIAL_COUNT) : number_random(type, &seed);
        }
        DEVICE_RUN(source, ITEMS(SAMPLES), WHOLE(xs), WHOLE(ys), WHOLE(results));
        for (size_t f = 0; f < COUNT(functions); f++)
            is_accurate &= check_function(type, f, &worst[f]);
    }
    free(source);
    for (size_t f = 0; asked && f < COUNT(functions); f++)
        print_message("%-7s %-22s %.2Lf ulp\n", type->name, functions[f].call, worst[f]);
    assert_true(is_accurate);
}

/* The spec would allow an error in each of these, but programs count on none. */
static void round_numbers_come_out_exact(void **state)
{
    (void)state;
    static const char source[] =
        "#define CHECK(T, last) { T n = min(i, last), power = 1, factorial = 1;"
        "    for (int k = 1; k <= n; k++) power *= 10, factorial *= k;"
        "    wrong[i] = wrong[i] << 10 | pow((T)10, n) != power | (log10(power) != n) << 1 |"
        "        (log2(exp2(n)) != n) << 2 | (tgamma(n + 1) != factorial) << 3 |"
        "        (cbrt(n * n * n) != n) << 4 | (pown(n, 3) != n * n * n) << 5 |"
        "        (rootn(n * n, 2) != n) << 6 | (cos(n * 0) != 1 || exp(n * 0) != 1) << 7 |"
        "        (fabs(sinpi(n + (T)0.5)) != 1 || fabs(cospi(n)) != 1) << 8 |"
        "        (cospi(ldexp((T)1.37, -10 - i)) > 1 || rsqrt(exp2(2 * n)) != exp2(-n)) << 9; }\n"
        "kernel void test(global int *wrong) {\n"
        "    int i = get_global_id(0); CHECK(float, 10) CHECK(double, 22) }";
    int wrong[23] = {0};
    DEVICE_RUN(source, ITEMS(COUNT(wrong)), WHOLE(wrong));
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_int_equal(wrong[i], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(stays_within_the_limits, (void *)&number_types[TYPE_HALF]),
        cmocka_unit_test_prestate(stays_within_the_limits, (void *)&number_types[TYPE_FLOAT]),
        cmocka_unit_test_prestate(stays_within_the_limits, (void *)&number_types[TYPE_DOUBLE]),
        cmocka_unit_test(round_numbers_come_out_exact),
    };
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
