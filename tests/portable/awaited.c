/* What becomes of commands that wait for a launch on a vendor's device. */
#include <sched.h>
#include <stdatomic.h>

#include "portable/logged.h"

enum { FAILED_IN_TURN = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, MARK = 7 };

/* It takes a while, so that the next enqueue finds it running. */
static const char source[] = "kernel void put(global int *out, global int *index, int delay) {\n"
                             "    for (volatile int i = 0; i < delay; i++);\n"
                             "    out[*index] = 7;\n"
                             "}\n";

static cl_event put(cl_mem out, cl_int index, cl_int delay, cl_event earlier)
{
    static cl_kernel kernel;
    kernel = kernel ? kernel : opencl_kernel(source, NULL, "put");
    cl_event event = NULL;
    cl_mem place = opencl_buffer(&index, sizeof index);
    opencl_set_mem(kernel, 0, out);
    opencl_set_mem(kernel, 1, place);
    assert_cl(clSetKernelArg(kernel, 2, sizeof delay, &delay));
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){1}, NULL, earlier != NULL,
                                     earlier ? &earlier : NULL, &event));
    assert_cl(clReleaseMemObject(place));
    return event;
}

static cl_event put_slowly(cl_int index)
{
    return put(opencl_buffer(NULL, sizeof(cl_int)), index, 10000000, NULL);
}

static cl_int value_of(cl_mem buffer)
{
    cl_int value = -1;
    opencl_read(buffer, &value, sizeof value);
    return value;
}

static void they_do_not_run_and_fail_in_turn(void **state)
{
    (void)state;
    cl_mem first = opencl_buffer(NULL, sizeof(cl_int)),
           second = opencl_buffer(NULL, sizeof(cl_int));
    cl_mem third = opencl_buffer(NULL, sizeof(cl_int));
    cl_event faulty = put_slowly(1), launch = put(first, 0, 0, faulty), fill, read;
    assert_cl(clEnqueueFillBuffer(opencl_queue(0), second, &(cl_int){MARK}, sizeof(cl_int), 0,
                                  sizeof(cl_int), 1, &launch, &fill));
    cl_int untouched = -1;
    assert_cl(clEnqueueReadBuffer(cl.queue, first, CL_FALSE, 0, sizeof untouched, &untouched, 1,
                                  &fill, &read));
    put(third, 0, 0, NULL);
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_int_equal(clWaitForEvents(1, &fill), FAILED_IN_TURN);
    assert_int_equal(opencl_status(faulty), CL_OUT_OF_RESOURCES);
    assert_int_equal(opencl_status(launch), FAILED_IN_TURN);
    assert_int_equal(opencl_status(read), FAILED_IN_TURN);
    cl_command_type type = 0;
    assert_cl(clGetEventInfo(fill, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    assert_int_equal(type, CL_COMMAND_FILL_BUFFER);
    assert_int_equal(untouched, -1);
    assert_int_equal(value_of(first), 0);
    assert_int_equal(value_of(second), 0);
    assert_int_equal(value_of(third), MARK);
    assert_null(strstr(take_log(), "api-error"));
}

static void blocking_ones_fail_and_leave_nothing_behind(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, sizeof(cl_int));
    cl_event faulty = put_slowly(1), event = NULL;
    cl_int untouched = -1, status = CL_SUCCESS;
    assert_int_equal(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof untouched, &untouched,
                                         1, &faulty, &event),
                     FAILED_IN_TURN);
    assert_int_equal(untouched, -1);
    assert_null(event);
    assert_null(clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(cl_int), 1,
                                   &faulty, NULL, &status));
    assert_int_equal(status, FAILED_IN_TURN);
    assert_cl(clFinish(cl.queue));
}

static void after_a_sound_launch_they_run(void **state)
{
    (void)state;
    cl_mem out = opencl_buffer(NULL, sizeof(cl_int));
    cl_event event = put(out, 0, 0, put_slowly(0));
    assert_int_equal(value_of(out), MARK);
    assert_int_equal(opencl_status(event), CL_COMPLETE);
}

static void no_enqueue_waits_for_a_user_event(void **state)
{
    (void)state;
    cl_mem out = opencl_buffer(NULL, sizeof(cl_int));
    cl_event gate = opencl_user_event();
    cl_event event = put(out, 0, 0, put(out, 0, 0, gate));
    assert_true(opencl_status(event) > CL_COMPLETE);
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_int_equal(value_of(out), MARK);
}

static atomic_bool has_called_back;

static void await_callback(void *unused)
{
    (void)unused;
    while (!has_called_back)
        sched_yield();
}

static void enqueue_two(cl_event event, cl_int status, void *out)
{
    (void)event;
    (void)status;
    put(out, 0, 0, put(out, 0, 0, NULL));
    has_called_back = true;
}

/* The native kernel holds the queue up, as Intel's runtime does by itself. A wait would use up the
 * time that the kernel is allowed, and the last command would then run. */
static void no_enqueue_waits_in_a_callback(void **state)
{
    (void)state;
    cl_mem out = opencl_buffer(NULL, sizeof(cl_int)), late = opencl_buffer(NULL, sizeof(cl_int));
    cl_event trigger = opencl_user_event();
    assert_cl(
        clEnqueueNativeKernel(cl.queue, await_callback, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
    assert_cl(clSetEventCallback(trigger, CL_COMPLETE, enqueue_two, out));
    assert_cl(clSetUserEventStatus(trigger, CL_COMPLETE));
    await_callback(NULL);
    assert_int_equal(value_of(out), MARK);
    put(late, 0, 0, put_slowly(1));
    assert_int_equal(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
    assert_int_equal(value_of(late), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_do_not_run_and_fail_in_turn),
        cmocka_unit_test(blocking_ones_fail_and_leave_nothing_behind),
        cmocka_unit_test(after_a_sound_launch_they_run),
        cmocka_unit_test(no_enqueue_waits_for_a_user_event),
        cmocka_unit_test(no_enqueue_waits_in_a_callback),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
