/* Every scalar conversion, with every rounding, against exact arithmetic. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "device.h"
#include "numbers.h"
#include "support/check.h"

enum { SAMPLES = 1024, ROUNDING_COUNT = 5, FORM_COUNT = 2 * ROUNDING_COUNT };

static const struct {
    const char *suffix;
    long double (*to_integer)(long double), (*to_real)(long double);
} roundings[ROUNDING_COUNT] = {
    {"", truncl, rintl},    {"_rte", rintl, rintl},   {"_rtz", truncl, truncl},
    {"_rtp", ceill, ceill}, {"_rtn", floorl, floorl},
};

static uint64_t inputs[SAMPLES], results[TYPE_COUNT][FORM_COUNT][SAMPLES];

/* The later forms saturate, which reals cannot. */
static size_t form_count(const struct number_type *to)
{
    return to->fraction_bits ? ROUNDING_COUNT : FORM_COUNT;
}

static char *source_for(const struct number_type *from)
{
    struct text source = {0};
    text_printf(&source,
                "%skernel void test(global ulong *in, global ulong *out) {\n"
                "size_t i = get_global_id(0); %s x = LOAD(%s, %s, in[i]);\n",
                number_macros, from->name, from->name, from->word);
    for (size_t t = 0; t < TYPE_COUNT; t++)
        for (size_t form = 0; form < form_count(&number_types[t]); form++)
            text_printf(&source, "out[%zu + i] = SAVE(%s, convert_%s%s%s(x));\n",
                        (t * FORM_COUNT + form) * SAMPLES, number_types[t].word,
                        number_types[t].name, form < ROUNDING_COUNT ? "" : "_sat",
                        roundings[form % ROUNDING_COUNT].suffix);
    text_puts(&source, "}");
    return text_take(&source);
}

static bool is_right(const struct number_type *from, const struct number_type *to, size_t form,
                     long double value, uint64_t found)
{
    if (to->fraction_bits && isnan(value))
        return isnan(number_value(to, found));
    if (to->fraction_bits)
        return found == number_bits(to, number_round(to, value, roundings[form].to_real));
    long double whole = roundings[form % ROUNDING_COUNT].to_integer(value);
    long double clamped = fmaxl(fminl(whole, number_highest(to)), number_lowest(to));
    if (form >= ROUNDING_COUNT)
        return found == (isnan(value) ? 0 : number_bits(to, clamped));
    bool is_unspecified = from->fraction_bits && clamped != whole;
    return is_unspecified || found == number_bits(to, whole);
}

static void converts_to_every_type(void **state)
{
    const struct number_type *from = *state;
    uint64_t seed = 2;
    for (unsigned i = 0; i < SAMPLES; i++)
        inputs[i] = i < SPECIAL_COUNT ? number_special(from, i) : number_random(from, &seed);
    /* Just beyond a tie between two halves, by less than a float can tell. */
    inputs[SAMPLES - 1] = number_bits(from, 1 + 0x1p-11L + 0x1p-40L);
    char *source = source_for(from);
    DEVICE_RUN(source, ITEMS(SAMPLES), WHOLE(inputs), WHOLE(results));
    free(source);

    for (size_t t = 0; t < TYPE_COUNT; t++)
        for (size_t form = 0; form < form_count(&number_types[t]); form++)
            for (size_t i = 0; i < SAMPLES; i++) {
                long double value = number_value(from, inputs[i]);
                if (!is_right(from, &number_types[t], form, value, results[t][form][i]))
                    fail_msg("form %zu from the %s %La to %s gives the bits %jx", form, from->name,
                             value, number_types[t].name, (uintmax_t)results[t][form][i]);
            }
}

int main(void)
{
    struct CMUnitTest tests[TYPE_COUNT];
    for (size_t t = 0; t < TYPE_COUNT; t++)
        tests[t] = (struct CMUnitTest){number_types[t].name, converts_to_every_type,
                                       .initial_state = (void *)&number_types[t]};
    return cmocka_run_group_tests(tests, device_set_up, opencl_tear_down);
}
