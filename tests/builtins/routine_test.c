/* A maths function gives the same bits whether its call is inlined or not. */
#include <math.h>

#include "builtins/device.h"
#include "builtins/numbers.h"

static const char *const calls[] = {
    "sin(x)", "cos(x)", "tan(x)", "sinpi(x)", "cospi(x)", "sincos(x, &y) - 2 * y", "exp(x)",
    "exp2(x)", "exp10(x)", "expm1(x)", "cosh(x)", "sinh(x)", "tanh(x)", "log(x)", "log2(x)",
    "log10(x)", "log1p(x)", "asinh(x)", "acosh(x)", "atanh(x)", "pow(x, y)", "powr(x, y)",
    "pown(x, i - 9)", "rootn(x, i - 9)", "cbrt(x)", "asin(x)", "acos(x)", "atan(x)", "atan2(x, y)",
    "erf(x)", "erfc(x)", "tgamma(x)", "lgamma(x)", "fmod(x, y)", "remainder(x, y)",
    /* All lanes share these arguments. */
    "sin((T)(row * 1e9f))", "pow((T)row, (T)0.3f)"};

enum { SAMPLES = 203, FEW_CALLS = 4 };

static uint64_t xs[SAMPLES], ys[SAMPLES];

/* Some lanes skip the calls, and each keeps a value across them. */
static void run_calls(const struct number_type *type, size_t first, size_t end, uint64_t *results)
{
    struct text source = {0};
    text_printf(&source,
                "%s#define T %s\n"
                "kernel void test(global ulong *xs, global ulong *ys, global ulong *out) {\n"
                "int i = get_global_id(0), row = get_global_id(1);\n"
                "T x = LOAD(T, %s, xs[i]), y = LOAD(T, %s, ys[i]), result = 0, kept = x * y;\n",
                number_macros, type->name, type->word, type->word);
    for (size_t f = first; f < end; f++)
        text_printf(&source, "if (row == %zu && i %% 5) result = %s;\n", f, calls[f]);
    text_printf(&source,
                "if (row >= %zu) out[row * %d + i] = SAVE(%s, i %% 7 ? result : result + kept); }",
                first, SAMPLES, type->word);
    DEVICE_RUN(source.bytes, ((struct device_range){.items = {SAMPLES, end}}), WHOLE(xs), WHOLE(ys),
               {.data = results, .size_bytes = end * SAMPLES * sizeof *results});
    text_free(&source);
}

static void calls_match_inlined_code(void **state)
{
    const struct number_type *type = *state;
    static uint64_t inlined[COUNT(calls) * SAMPLES], called[COUNT(calls) * SAMPLES];
    uint64_t seed = 1;
    for (unsigned i = 0; i < SAMPLES; i++) {
        xs[i] = i < SPECIAL_COUNT ? number_special(type, i) : number_random(type, &seed);
        ys[i] = number_random(type, &seed);
    }
    for (size_t f = 0; f < COUNT(calls); f += FEW_CALLS)
        run_calls(type, f, MIN(f + FEW_CALLS, COUNT(calls)), inlined);
    run_calls(type, 0, COUNT(calls), called);
    for (size_t i = 0; i < COUNT(called); i++)
        if (called[i] != inlined[i] &&
            !(isnan(number_value(type, called[i])) && isnan(number_value(type, inlined[i]))))
            fail_msg("%s of %La gives %La when called, and %La when inlined", calls[i / SAMPLES],
                     number_value(type, xs[i % SAMPLES]), number_value(type, called[i]),
                     number_value(type, inlined[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(calls_match_inlined_code, (void *)&number_types[TYPE_FLOAT]),
        cmocka_unit_test_prestate(calls_match_inlined_code, (void *)&number_types[TYPE_DOUBLE]),
    };
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
