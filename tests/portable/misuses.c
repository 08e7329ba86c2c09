/* A misuse is found however late it comes, and the user is told when the search for them ends. */
#include "portable/logged.h"

enum { MANY_LAUNCHES = 20 };

static void launch_many(cl_kernel kernel, cl_int mode)
{
    assert_cl(clSetKernelArg(kernel, 2, sizeof mode, &mode));
    for (int i = 0; i < MANY_LAUNCHES; i++) {
        assert_cl(opencl_launch(kernel, 1, 1));
        assert_cl(clFinish(cl.queue));
    }
}

static void find_late_read(const char *options, const char *name)
{
    cl_kernel kernel =
        opencl_kernel("kernel void NAME(global int *out, global const int *in, int mode) {\n"
                      "    out[0] = ADDS ? out[0] + in[0] : in[0];\n"
                      "}\n",
                      options, name);
    opencl_set_mem(kernel, 0,
                   clCreateBuffer(cl.context, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL, NULL));
    opencl_set_mem(kernel, 1, opencl_buffer(&(cl_int){1}, sizeof(cl_int)));
    launch_many(kernel, 0);
    assert_string_equal(take_log(), "");
    launch_many(kernel, 1);
    const char *log = take_log();
    assert_mentions(log, "[write-only-read]");
    assert_mentions(log, "from here on it is not checked");
}

static void an_argument_may_bring_it_about(void **state)
{
    (void)state;
    find_late_read("-DNAME=by_mode -DADDS=mode", "by_mode");
}

static void the_data_may_bring_it_about(void **state)
{
    (void)state;
    find_late_read("-DNAME=by_data -DADDS=in[0]==mode", "by_data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_argument_may_bring_it_about),
        cmocka_unit_test(the_data_may_bring_it_about),
    };
    take_log();
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
