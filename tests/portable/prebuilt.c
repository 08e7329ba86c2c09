/* Checked kernels are built in the background, whatever the application does meanwhile. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "portable/logged.h"

/* No cache has it, since it holds the number of this process. */
static cl_program new_program(int salt)
{
    OWNED char *source = text_format("kernel void add(global int *out, global int *in)\n"
                                     "{ *out = in[4] + %d + %d; }\n",
                                     getpid(), salt);
    return opencl_program(source, NULL);
}

static void assert_checked(cl_program program, int salt)
{
    cl_int result = 0;
    cl_kernel kernel = opencl_kernel_of(program, "add");
    cl_mem out = opencl_buffer(NULL, sizeof result);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, opencl_buffer(NULL, 4 * sizeof(cl_int)));
    assert_cl(opencl_launch(kernel, 1, 1));
    opencl_read(out, &result, sizeof result);
    assert_int_equal(result, getpid() + salt);
    assert_mentions(take_log(), "reads 4 bytes at offset 16 of 'in'");
}

static void a_program_may_be_released_or_fail_at_once(void **state)
{
    (void)state;
    assert_cl(clReleaseProgram(new_program(1)));
    cl_program broken = opencl_source("kernel void add(global int *out) { *out = missing; }");
    assert_int_equal(clBuildProgram(broken, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    take_log();
    assert_checked(opencl_through_binary(new_program(2)), 2);
}

static void *build_and_end(void *program)
{
    *(cl_program *)program = new_program(3);
    return NULL;
}

static void the_thread_that_built_it_may_end(void **state)
{
    (void)state;
    pthread_t thread;
    cl_program program = NULL;
    assert_int_equal(pthread_create(&thread, NULL, build_and_end, (void *)&program), 0);
    pthread_join(thread, NULL);
    assert_checked(program, 3);
}

static void the_process_may_fork(void **state)
{
    (void)state;
    cl_program program = new_program(4);
    pid_t child = fork();
    if (!child)
        _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_checked(program, 4);
}

/* This comes last. */
static void the_process_may_exit(void **state)
{
    (void)state;
    new_program(5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_may_be_released_or_fail_at_once),
        cmocka_unit_test(the_thread_that_built_it_may_end),
        cmocka_unit_test(the_process_may_fork),
        cmocka_unit_test(the_process_may_exit),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
