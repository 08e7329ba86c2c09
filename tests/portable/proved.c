/* What is proved of one launch does not let a fault in the next slip by. */
#include <stdio.h>

#include "portable/logged.h"

enum { LENGTH = 16, READS = 5 };

/* Each read has a line and a shift of its own. CHOSEN may depend on memory as well. */
static const char source[] = "#define READ(n) (in[i + shifts.s##n] << n)\n"
                             "kernel void sum(global int *out, global int *in, int8 shifts) {\n"
                             "    int i = get_global_id(0), total = CHOSEN;\n"
                             "    total += READ(0);\n"
                             "    total += READ(1);\n"
                             "    total += READ(2);\n"
                             "    total += READ(3);\n"
                             "    total += READ(4);\n"
                             "    out[i] = total;\n"
                             "}\n";

/* The last work-item's total. The buffer goes on past `in`, so a read that escapes shows. */
static cl_int run(cl_kernel kernel, size_t items, size_t length, cl_int8 shifts)
{
    cl_int ones[4 * LENGTH], totals[2 * LENGTH];
    for (size_t i = 0; i < COUNT(ones); i++)
        ones[i] = 1;
    cl_mem out = opencl_buffer(NULL, sizeof totals);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1,
                   clCreateSubBuffer(opencl_buffer(ones, sizeof ones), 0,
                                     CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){0, length * sizeof(cl_int)}, NULL));
    assert_cl(clSetKernelArg(kernel, 2, sizeof shifts, &shifts));
    assert_cl(opencl_launch(kernel, items, 1));
    opencl_read(out, totals, sizeof totals);
    return totals[items - 1];
}

static void each_number_of_a_launch_counts(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(source, "-DCHOSEN=0", "sum");
    for (int round = 0; round < 2; round++) {
        assert_int_equal(run(kernel, LENGTH, LENGTH, (cl_int8){{0}}), 31);
        assert_int_equal(run(kernel, LENGTH + 1, LENGTH, (cl_int8){{0}}), 0);
        assert_int_equal(run(kernel, LENGTH, LENGTH - 1, (cl_int8){{0}}), 0);
        assert_int_equal(run(kernel, LENGTH, LENGTH, (cl_int8){{0, 0, 1}}), 27);
    }
    assert_mentions(take_log(), "at offset 64 of 'in', which holds 64 bytes");
}

/* There are more faults than lighter kernels. */
static void a_check_that_was_left_out_comes_back(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(source, "-DCHOSEN=in[out[i]]", "sum");
    assert_int_equal(run(kernel, LENGTH, LENGTH, (cl_int8){{0}}), 32);
    assert_string_equal(take_log(), "");
    for (int i = 0; i < READS; i++) {
        cl_int8 shifts = {{0}};
        char line[32];
        shifts.s[i] = 1;
        assert_int_equal(run(kernel, LENGTH, LENGTH, shifts), 32 - (1 << i));
        (void)snprintf(line, sizeof line, "READ(%d);", i);
        assert_mentions(take_log(), line);
    }
    assert_int_equal(run(kernel, LENGTH, LENGTH, (cl_int8){{0}}), 32);
    assert_string_equal(take_log(), "");
}

/* PoCL's own build leaves out the test, and gives every work-item its index. */
static void nothing_is_proved_of_an_unset_variable(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel("kernel void put(global int *out, int count) {\n"
                                     "    int i = get_global_id(0);\n"
                                     "    int2 place;\n"
                                     "    place.x = 1;\n"
                                     "    if (i < count)\n"
                                     "        place.y = i;\n"
                                     "    out[place.y] = 1;\n"
                                     "}\n",
                                     NULL, "put");
    cl_int values[2 * LENGTH];
    cl_mem whole = opencl_buffer(NULL, sizeof values);
    opencl_set_mem(kernel, 0,
                   clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){0, LENGTH * sizeof(cl_int)}, NULL));
    assert_cl(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){LENGTH}));
    assert_cl(opencl_launch(kernel, COUNT(values), COUNT(values)));
    opencl_read(whole, values, sizeof values);
    assert_int_equal(values[LENGTH - 1], 1);
    assert_int_equal(values[LENGTH], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_number_of_a_launch_counts),
        cmocka_unit_test(a_check_that_was_left_out_comes_back),
        cmocka_unit_test(nothing_is_proved_of_an_unset_variable),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
