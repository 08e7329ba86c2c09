/* Runs lock_step.cl in groups of several shapes.
 * Usage: imitate_lock_step WIDTH DIMENSIONS [KERNEL_PATTERN [BUILD_OPTIONS]] */
#include <fnmatch.h>
#include <stdio.h>

#include "support/opencl.h"

enum { GROUPS = 2, MOST_ITEMS = 256, ROW_INTS = 64 };

static int width;
static const char *dimensions, *pattern = "*", *extra_options = "";

static bool run(cl_kernel kernel, cl_uint work_dim, const size_t local[3])
{
    int answers[GROUPS * MOST_ITEMS];
    size_t global[] = {GROUPS * local[0], local[1], local[2]};
    cl_mem out = opencl_buffer(NULL, sizeof answers);
    cl_mem scratch = opencl_buffer(NULL, ROW_INTS * sizeof answers);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, scratch);
    assert_cl(clSetKernelArg(kernel, 2, sizeof width, &width));
    assert_cl(
        clEnqueueNDRangeKernel(cl.queue, kernel, work_dim, NULL, global, local, 0, NULL, NULL));
    opencl_read(out, answers, sizeof answers);
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseMemObject(scratch));
    size_t right = 0;
    for (size_t i = 0; i < global[0] * global[1] * global[2]; i++)
        right += answers[i] == 1;
    return right == global[0] * global[1] * global[2];
}

static void test_each_kernel(void **state)
{
    (void)state;
    static const size_t shapes[][3] = {{128, 1, 1}, {8, 8, 1}, {4, 6, 8}};
    char options[256], name[64];
    snprintf(options, sizeof options, "-DWIDTH=%d %s", width, extra_options);
    cl_program program = opencl_program("#include \"" KERNELS "\"", options);
    cl_kernel kernels[32];
    cl_uint count = 0, wrong = 0;
    assert_cl(clCreateKernelsInProgram(program, COUNT(kernels), kernels, &count));
    assert_true(count > 10);
    for (cl_uint i = 0; i < count; i++) {
        assert_cl(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        for (const char *digit = dimensions; *digit && !fnmatch(pattern, name, 0); digit++) {
            cl_uint dims = strcmp(name, "through_a_buffer") ? (cl_uint)(*digit - '0') : 1;
            if (!run(kernels[i], dims, shapes[dims - 1])) {
                print_error("%s is wrong in %u dimensions\n", name, dims);
                wrong++;
            }
        }
        assert_cl(clReleaseKernel(kernels[i]));
    }
    assert_cl(clReleaseProgram(program));
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    width = (int)strtol(argv[1], NULL, 10);
    dimensions = argv[2];
    pattern = argc > 3 ? argv[3] : pattern;
    extra_options = argc > 4 ? argv[4] : extra_options;
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_each_kernel)};
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
