/* A component that a kernel never set must not spoil those that it did. */
#include "support/opencl.h"

enum { ITEMS = 64 };

/* Each source stores words whose low half is the work-item's id plus 1. */
static void check_low_halves(const char *source)
{
    cl_uint words[ITEMS] = {0};
    opencl_transform(source, "", ITEMS, words, words, sizeof words);
    for (cl_uint i = 0; i < ITEMS; i++)
        assert_int_equal(words[i] & 0xffff, i + 1);
}

static void the_high_half_of_three(void **state)
{
    (void)state;
    check_low_halves("kernel void k(global short2 *out) { int i = get_global_id(0);"
                     "short3 three = (short3)(7, i, i + 1); out[i] = three.hi; }");
}

static void a_pixel_without_its_last_bytes(void **state)
{
    (void)state;
    check_low_halves("kernel void k(global uchar4 *out) { int i = get_global_id(0);"
                     "uchar4 pixel; pixel.x = i + 1; pixel.y = i >> 8; out[i] = pixel; }");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_high_half_of_three),
                                       cmocka_unit_test(a_pixel_without_its_last_bytes)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
