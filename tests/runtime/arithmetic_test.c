/* Kernels whose best code needs extensions to x86-64. It also runs on emulated processors that lack
 * them, where belay-cc, which is not emulated, sees more than the program may use. */
#include <math.h>

#include "support/opencl.h"

enum { ITEMS = 64 };

static void counts_and_shifts_bits(void **state)
{
    (void)state;
    cl_uint before[ITEMS], after[ITEMS];
    for (cl_uint i = 0; i < ITEMS; i++)
        before[i] = (i + 1) * 2654435761U >> i % 24;
    opencl_transform("kernel void k(global uint *a) { uint i = get_global_id(0), x = a[i];\n"
                     "  a[i] = clz(x) + popcount(x) * (x >> i % 32) + min(x, 99u) + (~x & i); }",
                     NULL, ITEMS, before, after, sizeof after);
    for (cl_uint i = 0; i < ITEMS; i++) {
        cl_uint x = before[i];
        assert_int_equal(after[i], (cl_uint)__builtin_clz(x) +
                                       (cl_uint)__builtin_popcount(x) * (x >> i % 32) +
                                       MIN(x, 99U) + (~x & i));
    }
}

static void rounds_fuses_and_converts(void **state)
{
    (void)state;
    float before[ITEMS], after[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        before[i] = (float)i * 0.25F;
    opencl_transform("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                     "kernel void k(global float *a) { float x = a[get_global_id(0)];\n"
                     "  a[get_global_id(0)] = fma(floor(x), x, (float)(half)x); }",
                     NULL, ITEMS, before, after, sizeof after);
    for (int i = 0; i < ITEMS; i++)
        assert_true(after[i] == floorf(before[i]) * before[i] + before[i]);
}

static void reads_zero_past_the_end(void **state)
{
    (void)state;
    cl_int before[ITEMS] = {[ITEMS - 1] = 7}, after[ITEMS];
    opencl_transform("kernel void k(global int *a) { size_t i = get_global_id(0);\n"
                     "  a[i] += a[i + 64] + 1; }",
                     NULL, ITEMS, before, after, sizeof after);
    assert_int_equal(after[ITEMS - 1], 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_and_shifts_bits),
        cmocka_unit_test(rounds_fuses_and_converts),
        cmocka_unit_test(reads_zero_past_the_end),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
