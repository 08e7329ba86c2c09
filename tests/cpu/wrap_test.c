/* Indices that wrap around inside a loop must not be taken for straight lines. */
#include "support/opencl.h"

enum { CELLS = 1024 };

static void run(const char *source, const cl_int *before, cl_int *after)
{
    opencl_transform(source, "", 1, before, after, CELLS * sizeof *before);
}

static void fill(cl_int *cells, cl_int passes)
{
    for (int i = 0; i < CELLS; i++)
        cells[i] = i * i % 1000;
    cells[0] = passes;
}

static void two_wraps_do_not_cancel(void **state)
{
    (void)state;
    cl_int expected[CELLS], got[CELLS], sum = 0;
    fill(expected, 200);
    run("kernel void k(global int *a) { int n = a[0], t = 0; uchar p = n, q = n / 2;"
        "for (int i = 0; i < n; i++, p++, q++) t += a[(long)p - (long)q + 500]; a[1] = t; }",
        expected, got);
    for (int i = 0; i < 200; i++)
        sum += expected[(i + 200) % 256 - (i + 100) % 256 + 500];
    assert_int_equal(got[1], sum);
}

static void a_store_is_not_forwarded_over_a_wrap(void **state)
{
    (void)state;
    cl_int expected[CELLS], got[CELLS];
    fill(expected, 200);
    run("kernel void k(global int *a) { int n = a[0]; uchar j = n;"
        "for (int i = 0; i < n; i++, j++) (a + 1)[j] = a[j] + 3; }",
        expected, got);
    for (int i = 200; i < 400; i++)
        expected[i % 256 + 1] = expected[i % 256] + 3;
    assert_memory_equal(got, expected, sizeof got);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(two_wraps_do_not_cancel),
                                       cmocka_unit_test(a_store_is_not_forwarded_over_a_wrap)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
