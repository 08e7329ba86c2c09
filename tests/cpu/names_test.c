/* A program may use the names that its machine code links by. SSE has no instruction for fma() or
 * for half, so there the code calls fmaf() and __truncsfhf2(). */
#include "support/opencl.h"

static void check(const char *source, const char *name)
{
    cl_float values[] = {2, 3};
    cl_kernel kernel = opencl_kernel(source, "-w -cl-std=CL2.0", name);
    cl_mem mem = opencl_buffer(values, sizeof values);
    opencl_set_mem(kernel, 0, mem);
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(mem, values, sizeof values);
    assert_float_equal(values[0], 7, 0);
    assert_cl(clReleaseMemObject(mem));
    assert_cl(clReleaseKernel(kernel));
}

static void a_kernel_is_named_like_a_helper(void **state)
{
    (void)state;
    check("kernel void fmaf(global float *a) { a[0] = fma(a[0], a[1], 1); }", "fmaf");
}

static void variables_are_named_like_helpers(void **state)
{
    (void)state;
    check("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
          "global float fmaf = 1, __truncsfhf2;\n"
          "kernel void k(global float *a) { a[0] = (half)fma(a[0], a[1], fmaf) + __truncsfhf2; }",
          "k");
}

static void a_kernel_is_named_like_the_descriptor(void **state)
{
    (void)state;
    check("kernel void belay_kernel(global float *a) { a[0] = 7; }", "belay_kernel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_is_named_like_a_helper),
                                       cmocka_unit_test(variables_are_named_like_helpers),
                                       cmocka_unit_test(a_kernel_is_named_like_the_descriptor)};
    if (setenv("BELAY_SIMD", "sse", 1))
        return EXIT_FAILURE;
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
