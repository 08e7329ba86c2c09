/* What follows when a kernel fails: its event, the context's callback, and the queue. */
#include <stdatomic.h>
#include <unistd.h>

#include "support/opencl.h"

static const char source[] = "kernel void store(global int *p) { p[get_global_id(0)] = 1; }\n"
                             "kernel void spin(volatile global int *p) { while (*p < 5) {} }";

static atomic_int notices;
static cl_program program;
static cl_mem buffer;

static void CL_CALLBACK count_notice(const char *message, const void *info, size_t size, void *data)
{
    (void)info, (void)size, (void)data;
    notices += message[0] != '\0';
}

static int set_up(void **state)
{
    opencl_set_up(state);
    opencl_tear_down(state);
    cl.context = clCreateContext(NULL, 1, &cl.device, count_notice, NULL, NULL);
    cl.queue = opencl_queue(0);
    program = opencl_program(source, NULL);
    buffer = opencl_buffer(NULL, sizeof(int));
    return 0;
}

static int tear_down(void **state)
{
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseProgram(program));
    return opencl_tear_down(state);
}

static cl_event launch(const char *name, size_t global)
{
    cl_kernel kernel = opencl_kernel_of(program, name);
    cl_event event = NULL;
    notices = 0;
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &global, NULL, 0, NULL, &event));
    assert_cl(clReleaseKernel(kernel));
    return event;
}

static void assert_failed_and_queue_works(cl_event event)
{
    assert_true(opencl_status(event) < 0);
    assert_true(notices > 0);
    assert_cl(clReleaseEvent(event));
    assert_cl(clFinish(cl.queue));
    cl_event good = launch("store", 1);
    assert_cl(clWaitForEvents(1, &good));
    assert_cl(clReleaseEvent(good));
}

static void the_next_blocking_call_fails_once(void **state)
{
    (void)state;
    int value = 0;
    cl_event event = launch("store", 2);
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_failed_and_queue_works(event);

    event = launch("store", 2);
    assert_int_equal(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
                     CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_failed_and_queue_works(event);

    event = launch("store", 2);
    assert_int_equal(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_failed_and_queue_works(event);
}

static void an_endless_kernel_is_stopped_whoever_runs_it(void **state)
{
    (void)state;
    cl_event event = launch("spin", 256);
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_failed_and_queue_works(event);

    event = launch("spin", 1);
    assert_cl(clFlush(cl.queue));
    while (opencl_status(event) > CL_COMPLETE)
        usleep(1000);
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_failed_and_queue_works(event);
}

int main(void)
{
    setenv("BELAY_KERNEL_TIMEOUT", "500ms", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_next_blocking_call_fails_once),
        cmocka_unit_test(an_endless_kernel_is_stopped_whoever_runs_it),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
