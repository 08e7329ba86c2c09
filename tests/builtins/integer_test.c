/* The integer functions against 128-bit arithmetic. */
#include <stdlib.h>

#include "base/text.h"
#include "device.h"
#include "numbers.h"
#include "support/check.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

enum { SAMPLES = 2048, PAIRS = SPECIAL_COUNT * SPECIAL_COUNT };

static const char *const calls[] = {
    "abs(x)",          "abs_diff(x, y)",     "add_sat(x, y)",
    "sub_sat(x, y)",   "hadd(x, y)",         "rhadd(x, y)",
    "min(x, y)",       "max(x, y)",          "mul_hi(x, y)",
    "mad_hi(x, y, z)", "rotate(x, y)",       "clz(x)",
    "ctz(x)",          "popcount(x)",        "mad_sat(x, y, z)",
    "select(x, y, z)", "bitselect(x, y, z)",
};

static wide saturated(const struct number_type *type, wide value)
{
    return MAX(MIN(value, (wide)number_highest(type)), (wide)number_lowest(type));
}

/* In the order of `calls`, before they are cut to the type's size. */
static void calculate(const struct number_type *type, const uint64_t bits[3], wide *expected)
{
    wide x = (wide)number_value(type, bits[0]);
    wide y = (wide)number_value(type, bits[1]);
    wide z = (wide)number_value(type, bits[2]);
    wide product = (wide)((unsigned_wide)x * (unsigned_wide)y);
    wide sum = (wide)((unsigned_wide)product + (unsigned_wide)z);
    bool is_past_wide = !type->is_signed && sum < 0;
    int turn = (int)(bits[1] % (unsigned)type->bits);
    const wide all[COUNT(calls)] = {
        MAX(x, -x),
        MAX(x - y, y - x),
        saturated(type, x + y),
        saturated(type, x - y),
        (x + y) >> 1,
        (x + y + 1) >> 1,
        MIN(x, y),
        MAX(x, y),
        product >> type->bits,
        (product >> type->bits) + z,
        (wide)bits[0] << turn | (wide)bits[0] >> (type->bits - turn),
        bits[0] ? __builtin_clzll(bits[0]) - (64 - type->bits) : type->bits,
        bits[0] ? __builtin_ctzll(bits[0]) : type->bits,
        __builtin_popcountll(bits[0]),
        is_past_wide ? -1 : saturated(type, sum),
        z ? y : x,
        (x & ~z) | (y & z),
    };
    for (size_t f = 0; f < COUNT(calls); f++)
        expected[f] = all[f];
}

static char *source_for(const struct number_type *type)
{
    struct text source = {0};
    text_printf(&source,
                "%s#define IN(k) LOAD(%s, %s, in[3 * i + k])\n"
                "kernel void test(global ulong *in, global ulong *out) {\n"
                "size_t i = get_global_id(0); %s x = IN(0), y = IN(1), z = IN(2);\n",
                number_macros, type->name, type->word, type->name);
    for (size_t f = 0; f < COUNT(calls); f++)
        text_printf(&source, "out[%zu + i] = SAVE(%s, %s);\n", f * SAMPLES, type->word, calls[f]);
    text_puts(&source, "}");
    return text_take(&source);
}

static void matches_exact_arithmetic(void **state)
{
    const struct number_type *type = *state;
    static uint64_t inputs[SAMPLES][3];
    static uint64_t results[COUNT(calls)][SAMPLES];
    uint64_t seed = 3;
    for (unsigned i = 0; i < SAMPLES; i++) {
        inputs[i][0] = i < PAIRS ? number_special(type, i) : number_random(type, &seed);
        inputs[i][1] =
            i < PAIRS ? number_special(type, i / SPECIAL_COUNT) : number_random(type, &seed);
        inputs[i][2] = number_random(type, &seed);
    }
    char *source = source_for(type);
    DEVICE_RUN(source, ITEMS(SAMPLES), WHOLE(inputs), WHOLE(results));
    free(source);

    for (size_t i = 0; i < SAMPLES; i++) {
        wide expected[COUNT(calls)];
        calculate(type, inputs[i], expected);
        for (size_t f = 0; f < COUNT(calls); f++)
            if (results[f][i] != ((uint64_t)expected[f] & UINT64_MAX >> (64 - type->bits)))
                fail_msg("%s of %jx, %jx and %jx is %jx", calls[f], (uintmax_t)inputs[i][0],
                         (uintmax_t)inputs[i][1], (uintmax_t)inputs[i][2],
                         (uintmax_t)results[f][i]);
    }
}

int main(void)
{
    struct CMUnitTest tests[INTEGER_TYPE_COUNT];
    for (size_t t = 0; t < INTEGER_TYPE_COUNT; t++)
        tests[t] = (struct CMUnitTest){number_types[t].name, matches_exact_arithmetic,
                                       .initial_state = (void *)&number_types[t]};
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
