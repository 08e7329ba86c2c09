/* After many sound launches a context's fault records need no read, and its launches no events.
 * However the application then learns that a launch has ended, its fault has been reported. */
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

#include "portable/logged.h"

static cl_kernel kernel;
static cl_mem out;

static void put(cl_int index, cl_event *event)
{
    assert_cl(clSetKernelArg(kernel, 1, sizeof index, &index));
    assert_cl(
        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, event));
}

/* Each test has a context and a kernel of its own, since a fault ends the sharing. */
static int set_up(void **state)
{
    static char name[] = "put_a";
    char source[128];
    name[4]++;
    snprintf(source, sizeof source,
             "kernel void %s(global int *out, int index) { out[out[0] + index] = 0; }", name);
    opencl_set_up(state);
    kernel = opencl_kernel(source, NULL, name);
    opencl_set_mem(kernel, 0, out = opencl_buffer(NULL, sizeof(cl_int)));
    for (int i = 0; i < 500; i++) {
        put(0, NULL);
        usleep(1000); /* Belay tries the sharing out on another thread */
    }
    assert_cl(clFinish(cl.queue));
    assert_string_equal(take_log(), "");
    return 0;
}

static void assert_reported(void)
{
    assert_mentions(take_log(), "writes 4 bytes at offset 12 of 'out'");
}

static void by_finishing(void **state)
{
    (void)state;
    for (int i = 0; i < 40; i++)
        put(i == 37 ? 3 : 0, NULL);
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_reported();
    put(0, NULL);
    assert_cl(clFinish(cl.queue));
}

static void by_the_event_of_a_later_command(void **state)
{
    (void)state;
    cl_int value;
    cl_event event;
    put(3, NULL);
    assert_cl(
        clEnqueueReadBuffer(cl.queue, out, CL_FALSE, 0, sizeof value, &value, 0, NULL, &event));
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_reported();
}

static void by_a_blocking_write(void **state)
{
    (void)state;
    put(3, NULL);
    assert_int_equal(clEnqueueWriteBuffer(cl.queue, out, CL_TRUE, 0, sizeof(cl_int), &(cl_int){0},
                                          0, NULL, NULL),
                     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_reported();
}

static void by_polling_its_own_event(void **state)
{
    (void)state;
    cl_event event;
    put(0, NULL);
    put(3, &event);
    assert_cl(clFlush(cl.queue));
    while (opencl_status(event) > CL_COMPLETE)
        usleep(100);
    assert_int_equal(opencl_status(event), CL_OUT_OF_RESOURCES);
    assert_reported();
}

static void post(cl_context context, void *semaphore)
{
    (void)context;
    sem_post(semaphore);
}

static void by_the_end_of_its_context(void **state)
{
    (void)state;
    static sem_t ended;
    sem_init(&ended, 0, 0);
    put(3, NULL);
    assert_cl(clSetContextDestructorCallback(cl.context, post, &ended));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(out));
    assert_cl(clReleaseCommandQueue(cl.queue));
    assert_cl(clReleaseContext(cl.context));
    while (sem_wait(&ended))
        continue;
    assert_reported();
}

/* The program runs itself for this, and the two share the log. */
static void or_not_before_it_exits(void **state)
{
    (void)state;
    int status = -1;
    pid_t child = fork();
    if (!child)
        _exit(execl("/proc/self/exe", "light", "exit", NULL));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_mentions(take_log(), "writes 4 bytes at offset 20 of 'out'");
}

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) {
        take_log();
        set_up(NULL);
        put(5, NULL);
        assert_cl(clFlush(cl.queue));
        sleep(1);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(by_finishing, set_up),
        cmocka_unit_test_setup(by_the_event_of_a_later_command, set_up),
        cmocka_unit_test_setup(by_a_blocking_write, set_up),
        cmocka_unit_test_setup(by_polling_its_own_event, set_up),
        cmocka_unit_test_setup(by_the_end_of_its_context, set_up),
        cmocka_unit_test(or_not_before_it_exits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
