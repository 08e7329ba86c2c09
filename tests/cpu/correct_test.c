/* The kernels of correct.cl and lasting.cl give the right values and no error, however they are
 * built. With the argument `vendor`, only what the guard checks on a vendor's device runs. */
#include "base/text.h"
#include "support/opencl.h"

enum { ITEMS = 64, SPARE_INTS = 256 };

static cl_mem half_of(cl_mem whole, size_t index)
{
    cl_int err = CL_SUCCESS;
    cl_buffer_region region = {index * ITEMS * sizeof(cl_int), ITEMS * sizeof(cl_int)};
    cl_mem half = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
    assert_cl(err);
    return half;
}

static void check_case(cl_program program, const char *name)
{
    cl_int numbers[2 * ITEMS], verdicts[ITEMS];
    for (int i = 0; i < 2 * ITEMS; i++)
        numbers[i] = i;
    cl_mem whole = opencl_buffer(numbers, sizeof numbers);
    cl_mem mems[] = {opencl_buffer(NULL, sizeof verdicts), half_of(whole, 0), half_of(whole, 1),
                     opencl_buffer(NULL, SPARE_INTS * sizeof(cl_int))};
    cl_kernel kernel = opencl_kernel_of(program, name);
    for (cl_uint i = 0; i < COUNT(mems); i++)
        opencl_set_mem(kernel, i, mems[i]);
    assert_cl(clSetKernelArg(kernel, COUNT(mems), sizeof verdicts, NULL));
    assert_cl(opencl_launch(kernel, ITEMS, ITEMS));
    opencl_read(mems[0], verdicts, sizeof verdicts);
    for (int i = 0; i < ITEMS; i++)
        if (verdicts[i] != 1)
            fail_msg("%s is wrong in work-item %d", name, i);
    assert_cl(clReleaseKernel(kernel));
    for (size_t i = 0; i < COUNT(mems); i++)
        assert_cl(clReleaseMemObject(mems[i]));
    assert_cl(clReleaseMemObject(whole));
}

static cl_program build(const char *file, const char *options)
{
    char *source = text_format("#include \"%s\"", file),
         *all = text_format("-w -I %s %s", CASES_DIR, options);
    cl_program program = opencl_program(source, all);
    free(source);
    free(all);
    return program;
}

static void check_all(const char *options)
{
    cl_program program = build("correct.cl", options);
    char names[4096], *rest;
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    for (char *name = strtok_r(names, ";", &rest); name; name = strtok_r(NULL, ";", &rest))
        check_case(program, name);
    assert_cl(clReleaseProgram(program));
}

static void optimised(void **state)
{
    (void)state;
    check_all("-cl-std=CL3.0");
}

static void on_a_vendor(void **state)
{
    (void)state;
    check_all("-DWITHOUT_LOCKS");
}

static void for_a_debugger(void **state)
{
    (void)state;
    check_all("-g -cl-opt-disable -cl-std=CL3.0");
}

static void pointers_outlive_a_launch(void **state)
{
    (void)state;
    cl_program program = build("lasting.cl", "-cl-std=CL3.0");
    cl_kernel leave = opencl_kernel_of(program, "leave");
    assert_cl(clSetKernelArg(leave, 0, sizeof(cl_int), &(cl_int){1}));
    assert_cl(opencl_launch(leave, 1, 1));
    check_case(program, "ends_of_variables");
    check_case(program, "table_of_variables");
    check_case(program, "constant_from_another_kernel");
    assert_cl(clReleaseKernel(leave));
    assert_cl(clReleaseProgram(program));
}

static void fast_maths_keeps_infinity(void **state)
{
    (void)state;
    cl_float values[ITEMS] = {3, 2, 5}, after[ITEMS];
    opencl_transform("kernel void k(global float *a) {\n"
                     "    float best = INFINITY, slack = best - a[0];\n"
                     "    for (int i = 0; i < 3; i++) if (a[i] < best && slack > 1) best = a[i];\n"
                     "    a[3] = best;\n"
                     "}",
                     "-w -cl-fast-relaxed-math", 1, values, after, sizeof values);
    assert_float_equal(after[3], 2, 0);
}

/* As on a GPU, where neighbours run in step. */
static void lanes_wait_for_a_later_one(void **state)
{
    (void)state;
    cl_int flags[ITEMS] = {0};
    opencl_transform("kernel void k(global int *flags) {\n"
                     "    int i = get_global_id(0);\n"
                     "    if (i % 4 == 3) atomic_xchg(flags + i / 4, i);\n"
                     "    while (!atomic_or(flags + i / 4, 0)) {}\n"
                     "}",
                     "", ITEMS, flags, flags, sizeof flags);
    assert_int_equal(flags[ITEMS / 4 - 1], ITEMS - 1);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimised), cmocka_unit_test(for_a_debugger),
        cmocka_unit_test(pointers_outlive_a_launch), cmocka_unit_test(fast_maths_keeps_infinity)};
    const struct CMUnitTest lane_tests[] = {cmocka_unit_test(lanes_wait_for_a_later_one)};
    const struct CMUnitTest vendor_tests[] = {cmocka_unit_test(on_a_vendor)};
    if (setenv("BELAY_ON_FAULT", "abort", 1))
        return EXIT_FAILURE;
    if (argc > 1 && !strcmp(argv[1], "vendor"))
        return cmocka_run_group_tests(vendor_tests, opencl_set_up, opencl_tear_down);
    const char *simd = getenv("BELAY_SIMD");
    if ((!simd || strcmp(simd, "off") != 0) &&
        cmocka_run_group_tests(lane_tests, opencl_set_up, opencl_tear_down))
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
