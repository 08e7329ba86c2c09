/* What the table of cases cannot show: other shapes of launch, rounding, and SPIR-V. */
#include "base/file.h"
#include "shadow/findings.h"

static void assert_says(const json_t *finding, const char *words)
{
    if (!strstr(finding_text(finding, "message"), words))
        fail_msg("'%s' lacks '%s'", finding_text(finding, "message"), words);
}

/* The rows of a group share their loads, and so run together. */
static void names_the_row(void **state)
{
    (void)state;
    static const char source[] = "__attribute__((reqd_work_group_size(16, 16, 1)))\n"
                                 "kernel void k(global const float *in, global float *out) {\n"
                                 "    local float tile[16][16];\n"
                                 "    int x = get_local_id(0), y = get_local_id(1);\n"
                                 "    float sum = 0;\n"
                                 "    for (int t = 0; t < (int)in[0]; t++) {\n"
                                 "        tile[y][x] = in[256 * t + 16 * y + x];\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "        for (int k = 0; k < 16; k++)\n"
                                 "            sum += tile[y][k] * tile[k][x];\n"
                                 "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    }\n"
                                 "    out[16 * y + x] = sum;\n"
                                 "}\n";
    float in[3][16][16] = {{{3}}};
    in[1][11][4] = 0x1p70F;
    in[1][4][6] = 0x1p71F;
    cl_mem buffers[] = {opencl_buffer(in, sizeof in), opencl_buffer(NULL, sizeof in[0])};
    cl_kernel kernel = opencl_kernel(source, "", "k");
    for (cl_uint i = 0; i < COUNT(buffers); i++)
        opencl_set_mem(kernel, i, buffers[i]);
    size_t size[] = {16, 16};
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, size, size, 0, NULL, NULL));
    json_t *finding = take_one_finding("nan-origin");
    assert_says(finding, "(6,11,0) computes 1.18059162e+21 * 2.36118324e+21 + 0, which is inf");
    const json_t *other = json_object_get(json_object_get(finding, "kernel"), "other");
    assert_int_equal(json_integer_value(json_object_get(other, "line")), 13);
    assert_int_equal(json_integer_value(json_object_get(finding, "count")), 1);
    json_decref(finding);
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
}

/* More notices than a worker can put off come between the origin and the store. */
static void remembers_through_a_long_loop(void **state)
{
    (void)state;
    static const char source[] = "kernel void k(global float *data) {\n"
                                 "    float x = data[get_global_id(0)], sign = 1 / x;\n"
                                 "    for (int i = 0; i < 100000; i++)\n"
                                 "        sign = x - sign;\n"
                                 "    data[get_global_id(0)] = sign;\n"
                                 "}\n";
    float data[32] = {0};
    cl_mem buffer = opencl_buffer(data, sizeof data);
    cl_kernel kernel = opencl_kernel(source, "", "k");
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(opencl_launch(kernel, COUNT(data), 0));
    json_t *finding = take_one_finding("nan-origin");
    assert_says(finding, "(0,0,0) computes 1 / 0");
    assert_says(finding, "31 more");
    json_decref(finding);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

/* A conversion that nothing needs must not keep a product from being fused, as its test could. */
static void keeps_the_rounding(void **state)
{
    (void)state;
    static const char source[] =
        "kernel void k(global float *data) {\n"
        "    float product = data[0] * data[1], twin = data[2] * data[3];\n"
        "    int unused = (int)product;\n"
        "    data[0] = product - 1;\n"
        "    data[1] = twin - 1;\n"
        "}\n";
    float before[] = {0x1.001p0F, 0x1.001p0F, 0x1.001p0F, 0x1.001p0F}, after[COUNT(before)];
    opencl_transform(source, "-cl-fast-relaxed-math", 1, before, after, sizeof before);
    assert_memory_equal(&after[0], &after[1], sizeof(float));
    assert_no_finding();
}

static void checks_spirv(void **state)
{
    (void)state;
    OWNED struct text il = {0};
    assert_true(file_read(MODULE, 1 << 20, &il));
    cl_program program = clCreateProgramWithIL(cl.context, il.bytes, il.length, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_mem buffers[] = {opencl_buffer(NULL, 16), opencl_buffer(NULL, 16)};
    cl_kernel kernel = opencl_kernel_of(program, "k");
    for (cl_uint i = 0; i < COUNT(buffers); i++)
        opencl_set_mem(kernel, i, buffers[i]);
    assert_cl(opencl_launch(kernel, 4, 4));
    json_t *findings = findings_take();
    OWNED char *all = json_dumps(findings, 0);
    assert_non_null(strstr(all, "(0,0,0) computes sqrt(-1), which is NaN"));
    assert_non_null(strstr(all, "(2,0,0) computes 2147483647 / 0"));
    assert_non_null(strstr(all, "(3,0,0) computes 2147483645 + 3"));
    json_decref(findings);
    for (size_t i = 0; i < COUNT(buffers); i++)
        assert_cl(clReleaseMemObject(buffers[i]));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

static int set_up(void **state)
{
    return findings_set_up_for("nan-origin,undefined-arithmetic", state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_the_row), cmocka_unit_test(remembers_through_a_long_loop),
        cmocka_unit_test(keeps_the_rounding), cmocka_unit_test(checks_spirv)};
    return cmocka_run_group_tests(tests, set_up, findings_tear_down);
}
