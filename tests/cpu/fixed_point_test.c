/* Products of shorts keep their sign when they are shifted as longs and cut down again. */
#include <stdio.h>

#include "support/opencl.h"

enum { SAMPLES = 256 };

static void check_shift(const char *width, size_t items, int shift)
{
    static const char source[] =
        "#define JOIN(a, b) a##b\n#define WIDE(a, b) JOIN(a, b)\n"
        "kernel void k(global WIDE(short, N) *s) { size_t i = get_global_id(0);"
        "s[i] = WIDE(convert_short, N)(WIDE(convert_long, N)(s[i]) *"
        "WIDE(convert_long, N)(s[i + get_global_size(0)]) >> SHIFT); }";
    char options[64];
    snprintf(options, sizeof options, "-DN=%s -DSHIFT=%d", width, shift);
    cl_short given[2 * SAMPLES], got[2 * SAMPLES];
    for (int i = 0; i < 2 * SAMPLES; i++)
        given[i] = (cl_short)(i * 7919 % 60000 - 30000);
    opencl_transform(source, options, items, given, got, sizeof got);
    for (int i = 0; i < SAMPLES; i++)
        assert_int_equal(got[i], (cl_short)((int64_t)given[i] * given[i + SAMPLES] >> shift));
}

static void across_work_items(void **state)
{
    (void)state;
    check_shift("", SAMPLES, 20);
    check_shift("", SAMPLES, 32);
}

static void within_a_vector(void **state)
{
    (void)state;
    check_shift("8", SAMPLES / 8, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(across_work_items),
                                       cmocka_unit_test(within_a_vector)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
