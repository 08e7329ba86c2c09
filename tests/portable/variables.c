/* Variables that outlive a launch stay the driver's own. Debian's PoCL 3.1 has none. */
#include "portable/logged.h"

/* Runs a kernel whose first two arguments are a place for its result and an index. */
static cl_int run(cl_kernel kernel, cl_int index)
{
    cl_int result = -1;
    cl_mem out = opencl_buffer(NULL, sizeof result);
    opencl_set_mem(kernel, 0, out);
    assert_cl(clSetKernelArg(kernel, 1, sizeof index, &index));
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(out, &result, sizeof result);
    return result;
}

static void kernels_share_their_variables(void **state)
{
    (void)state;
    size_t most_bytes = 0;
    clGetDeviceInfo(cl.device, CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, sizeof most_bytes, &most_bytes,
                    NULL);
    cl_program program = opencl_source("global int totals[4] = {1, 2, 3, 4};\n"
                                       "kernel void add(global int *out, int index)\n"
                                       "{ *out = totals[index] += 10; }\n"
                                       "kernel void fetch(global int *out, int index)\n"
                                       "{ *out = totals[*out + index]++; }\n"
                                       "kernel void count(global int *out, int index)\n"
                                       "{ static global int calls[2]; *out = ++calls[*out]; }\n");
    if (!most_bytes || (clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL) &&
                        clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL)))
        skip();
    take_log();
    cl_kernel add = opencl_kernel_of(program, "add"), fetch = opencl_kernel_of(program, "fetch");
    assert_int_equal(run(add, 2), 13);
    assert_string_equal(take_log(), "");
    assert_int_equal(run(fetch, 2), 13);
    assert_int_equal(run(add, 2), 24);
    /* Only some drivers say where their variables are, and none where a static one is. */
    if (!*take_log()) {
        assert_cl(clSetKernelArg(fetch, 1, sizeof(cl_int), &(cl_int){4}));
        opencl_set_mem(fetch, 0, opencl_buffer(NULL, sizeof(cl_int)));
        assert_cl(opencl_launch(fetch, 1, 1));
        assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
        assert_mentions(take_log(), "at offset 16 of 'totals', which holds 16 bytes");
    }
    cl_kernel count = opencl_kernel_of(program, "count");
    assert_cl(clReleaseProgram(program));
    assert_int_equal(run(count, 0), 1);
    assert_int_equal(run(count, 0), 2);
    assert_mentions(take_log(),
                    "only the driver's own build can reach its program-scope variables");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_share_their_variables)};
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
