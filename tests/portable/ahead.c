/* Checks that are made ahead of a loop miss nothing, and accuse nothing. */
#include "portable/logged.h"

enum { ITEMS = 1 << 14, LENGTH = 64, MARGIN = 1024, SHAPES = 13 };

/* Each shape runs as it is, and then with its reads guarded by hand. `in` lies in the middle of a
 * larger buffer that has no zeros, so a read that escapes its check changes the sum. */
static const char source[] =
    "#define SHAPES(AT) \\\n"
    "  for (int i = from; i < to; i++) ADD(0, AT(in, i + shift)); \\\n"
    "  for (int i = from; i <= to; i += 3) ADD(1, AT(in, i * scale + shift)); \\\n"
    "  for (int i = from; i < to; i += step) ADD(2, AT(in, shift - i)); \\\n"
    "  for (int i = to; i > from; i--) ADD(3, AT(in, i * scale + shift)); \\\n"
    "  for (int i = to; i >= from; i -= 2) ADD(4, AT(in, 2 * i) + AT(in, i + 1)); \\\n"
    "  for (uint i = from & 63; i < (to & 127); i += step) ADD(5, AT(in, i * scale + shift)); \\\n"
    "  for (long i = from; i < to; i++) ADD(6, AT(in, i * scale * scale + shift)); \\\n"
    "  for (int i = from, k = shift; i < to; i++, k += scale) ADD(7, AT(in, k)); \\\n"
    "  for (int i = from; i < to; i++) ADD(8, AT(in + shift, i * scale)); \\\n"
    "  for (int i = from; i != from + step; i++) ADD(9, AT(in, i)); \\\n"
    "  for (int i = from; i < to; i++) if (i & step) ADD(10, AT(in, i + shift) + AT(in, to)); \\\n"
    "  { int i = from; do ADD(11, AT(in, i + shift)); while (i++ < to); } \\\n"
    "  ADD(12, AT(in, from) + 3 * AT(in, to) + 5 * AT(in, shift) + AT(in, 63) + AT(in, 2));\n"
    "#define PLAIN(base, index) (base)[index]\n"
    "#define GUARDED(base, index) guarded(in, (base) - in + (long)(index))\n"
    "int guarded(global int *in, ulong index) { return index << 2 < 256 ? in[index & 63] : 0; }\n"
    "kernel void shapes(global int *out, global int *in, global int8 *cases) {\n"
    "    int8 given = cases[get_global_id(0)];\n"
    "    int from = given.s0, to = given.s1, step = given.s2, scale = given.s3, shift = given.s4;\n"
    "    int sums[13] = {0};\n"
    "#define ADD(shape, value) sums[shape] += value\n"
    "    SHAPES(PLAIN)\n"
    "#undef ADD\n"
    "#define ADD(shape, value) sums[shape] -= value\n"
    "    SHAPES(GUARDED)\n"
    "    for (int i = 0; i < 13; i++) out[13 * get_global_id(0) + i] = sums[i];\n"
    "}\n";

static void run_cases(cl_int8 *cases)
{
    static cl_kernel kernel;
    static cl_int differences[ITEMS][SHAPES], numbers[2 * MARGIN + LENGTH];
    kernel = kernel ? kernel : opencl_kernel(source, NULL, "shapes");
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers[i] = (cl_int)(i * i + 1);
    cl_buffer_region middle = {MARGIN * sizeof(cl_int), LENGTH * sizeof(cl_int)};
    cl_mem out = opencl_buffer(NULL, sizeof differences);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1,
                   clCreateSubBuffer(opencl_buffer(numbers, sizeof numbers), 0,
                                     CL_BUFFER_CREATE_TYPE_REGION, &middle, NULL));
    opencl_set_mem(kernel, 2, opencl_buffer(cases, ITEMS * sizeof *cases));
    assert_cl(opencl_launch(kernel, ITEMS, 64));
    opencl_read(out, differences, sizeof differences);
    for (size_t i = 0; i < ITEMS; i++)
        for (size_t shape = 0; shape < SHAPES; shape++)
            if (differences[i][shape])
                fail_msg("shape %zu from %d to %d, step %d, scale %d, shift %d", shape,
                         cases[i].s[0], cases[i].s[1], cases[i].s[2], cases[i].s[3], cases[i].s[4]);
}

static cl_int between(uint64_t *seed, int low, int high)
{
    return low + (cl_int)(next_random(seed) % (unsigned)(high - low + 1));
}

static void reads_inside_are_not_reported(void **state)
{
    (void)state;
    static cl_int8 cases[ITEMS];
    uint64_t seed = 1;
    for (size_t i = 0; i < ITEMS; i++)
        cases[i] = (cl_int8){{between(&seed, 0, 20), between(&seed, 0, 31), between(&seed, 1, 9),
                              between(&seed, -1, 1), between(&seed, 31, 32)}};
    run_cases(cases);
    assert_string_equal(take_log(), "");
}

static void reads_outside_give_zero(void **state)
{
    (void)state;
    static const cl_int scales[] = {0, 1, 1, -1, 2, -3, 1 << 16, 1 << 28, 1 << 30, INT32_MIN};
    static cl_int8 cases[ITEMS];
    uint64_t seed = 2;
    for (size_t i = 0; i < ITEMS; i++)
        cases[i] = (cl_int8){{between(&seed, -4, 66), between(&seed, -4, 66), between(&seed, 1, 9),
                              scales[i % COUNT(scales)], between(&seed, -4, i % 3 ? 4 : 66)}};
    run_cases(cases);
    assert_mentions(take_log(), "of 'in', which holds 256 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_inside_are_not_reported),
        cmocka_unit_test(reads_outside_give_zero),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
