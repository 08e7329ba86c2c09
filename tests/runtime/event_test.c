/* The order of commands, events and callbacks. Native kernels stand in for work. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support/opencl.h"

static atomic_int clock_ticks;

static void CL_CALLBACK stamp(void *args)
{
    **(atomic_int **)args = ++clock_ticks;
}

/* Enqueues a command that notes in `when` that it ran, and in which turn. */
static cl_event enqueue_stamp(cl_command_queue queue, atomic_int *when, cl_uint wait_count,
                              const cl_event *wait_list)
{
    cl_event event = NULL;
    assert_cl(clEnqueueNativeKernel(queue, stamp, (void *)&when, sizeof when, 0, NULL, NULL,
                                    wait_count, wait_count ? wait_list : NULL, &event));
    return event;
}

static void release_all(size_t count, const cl_event *events)
{
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseEvent(events[i]));
}

static void commands_start_without_a_flush_or_a_wait(void **state)
{
    (void)state;
    atomic_int when = 0;
    cl_event event = enqueue_stamp(cl.queue, &when, 0, NULL);
    while (!when)
        usleep(100);
    assert_cl(clWaitForEvents(1, &event));
    assert_cl(clReleaseEvent(event));
}

static void only_barriers_and_events_order_an_out_of_order_queue(void **state)
{
    (void)state;
    cl_command_queue queue = opencl_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    atomic_int held = 0, free_to_go = 0, fenced = 0;
    cl_event events[5] = {opencl_user_event()};
    events[1] = enqueue_stamp(queue, &held, 1, &events[0]);
    assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[2]));
    events[3] = enqueue_stamp(queue, &free_to_go, 0, NULL);
    assert_cl(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    events[4] = enqueue_stamp(queue, &fenced, 0, NULL);
    assert_cl(clWaitForEvents(1, &events[3]));
    assert_int_equal(opencl_status(events[2]), CL_QUEUED);
    assert_int_equal(opencl_status(events[4]), CL_QUEUED);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clFinish(queue));
    assert_true(free_to_go < held && held < fenced);
    release_all(COUNT(events), events);
    assert_cl(clReleaseCommandQueue(queue));
}

static void a_random_graph_over_several_queues_keeps_its_order(void **state)
{
    (void)state;
    enum { NODES = 3000 };
    static atomic_int when[NODES];
    static cl_event events[NODES];
    static size_t queue_of[NODES], parents[NODES][2];
    cl_command_queue queues[] = {opencl_queue(0), opencl_queue(0),
                                 opencl_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    uint64_t seed = 7;
    events[0] = opencl_user_event();
    for (size_t i = 1; i < NODES; i++) {
        queue_of[i] = next_random(&seed) % COUNT(queues);
        parents[i][0] = next_random(&seed) % i;
        parents[i][1] = i - 1 - next_random(&seed) % MIN(i, 8);
        cl_event wait_list[] = {events[parents[i][0]], events[parents[i][1]]};
        events[i] = enqueue_stamp(queues[queue_of[i]], &when[i], 2, wait_list);
        if (i == NODES / 2)
            assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    }
    assert_cl(clWaitForEvents(NODES, events));
    int latest[COUNT(queues)] = {0};
    for (size_t i = 1; i < NODES; i++) {
        assert_true(when[i] > when[parents[i][0]] && when[i] > when[parents[i][1]]);
        assert_true(queue_of[i] == 2 || when[i] > latest[queue_of[i]]);
        latest[queue_of[i]] = when[i];
    }
    release_all(NODES, events);
    for (size_t i = 0; i < COUNT(queues); i++)
        assert_cl(clReleaseCommandQueue(queues[i]));
}

static void CL_CALLBACK keep_status(cl_event event, cl_int status, void *out)
{
    (void)event;
    *(atomic_int *)out = status;
}

static void a_failed_event_cancels_only_those_that_wait_for_it(void **state)
{
    (void)state;
    atomic_int first = 0, second = 0, bystander = 0, told = CL_QUEUED;
    cl_event events[4] = {opencl_user_event()};
    events[1] = enqueue_stamp(cl.queue, &first, 1, &events[0]);
    events[2] = enqueue_stamp(cl.queue, &second, 1, &events[1]);
    events[3] = enqueue_stamp(cl.queue, &bystander, 0, NULL);
    assert_cl(clSetEventCallback(events[2], CL_RUNNING, keep_status, &told));
    assert_cl(clSetUserEventStatus(events[0], -5));
    assert_int_equal(clSetUserEventStatus(events[0], CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(clWaitForEvents(1, &events[2]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_cl(clFinish(cl.queue));
    assert_true(!first && !second && bystander);
    while (told == CL_QUEUED)
        usleep(100);
    assert_true(told < 0);
    release_all(COUNT(events), events);
}

static pthread_mutex_t application_lock = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK keep_status_under_lock(cl_event event, cl_int status, void *out)
{
    pthread_mutex_lock(&application_lock);
    keep_status(event, status, out);
    pthread_mutex_unlock(&application_lock);
}

static void a_callback_may_take_a_lock_that_the_waiter_holds(void **state)
{
    (void)state;
    atomic_int when = 0, told = CL_QUEUED;
    cl_event events[2] = {opencl_user_event()};
    events[1] = enqueue_stamp(cl.queue, &when, 1, &events[0]);
    pthread_mutex_lock(&application_lock);
    assert_cl(clSetEventCallback(events[1], CL_COMPLETE, keep_status_under_lock, &told));
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clFinish(cl.queue));
    pthread_mutex_unlock(&application_lock);
    while (told != CL_COMPLETE)
        usleep(100);
    told = CL_QUEUED;
    assert_cl(clSetEventCallback(events[1], CL_SUBMITTED, keep_status, &told));
    assert_int_equal(told, CL_SUBMITTED);
    release_all(COUNT(events), events);
}

static void CL_CALLBACK block_until_set(void *args)
{
    while (!**(atomic_int **)args)
        usleep(100);
}

/* The waiting thread must not pick up the other queue's command, which it has yet to let go. */
static void a_wait_is_not_held_up_by_another_queue(void **state)
{
    (void)state;
    cl_command_queue other = opencl_queue(0);
    for (int round = 0; round < 50; round++) {
        atomic_int may_end = 0, when = 0, *flag = &may_end;
        assert_cl(clEnqueueNativeKernel(other, block_until_set, (void *)&flag, sizeof flag, 0, NULL,
                                        NULL, 0, NULL, NULL));
        assert_cl(clReleaseEvent(enqueue_stamp(cl.queue, &when, 0, NULL)));
        assert_cl(clFinish(cl.queue));
        assert_true(when);
        may_end = 1;
        assert_cl(clFinish(other));
    }
    assert_cl(clReleaseCommandQueue(other));
}

static void profiling_times_lie_in_order_on_the_host_s_clock(void **state)
{
    (void)state;
    cl_command_queue queue = opencl_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_ulong times[7] = {0};
    atomic_int when = 0;
    assert_cl(clGetHostTimer(cl.device, &times[0]));
    cl_event events[2] = {opencl_user_event()};
    events[1] = enqueue_stamp(queue, &when, 1, &events[0]);
    assert_int_equal(clGetEventProfilingInfo(events[1], CL_PROFILING_COMMAND_END, 0, NULL, NULL),
                     CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clFinish(queue));
    for (cl_uint i = 0; i < 5; i++)
        assert_cl(clGetEventProfilingInfo(events[1], CL_PROFILING_COMMAND_QUEUED + i, sizeof *times,
                                          &times[i + 1], NULL));
    assert_cl(clGetHostTimer(cl.device, &times[6]));
    for (size_t i = 1; i < COUNT(times); i++)
        assert_true(times[i - 1] <= times[i]);
    release_all(COUNT(events), events);
    assert_cl(clReleaseCommandQueue(queue));
}

int main(void)
{
    setenv("BELAY_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_start_without_a_flush_or_a_wait),
        cmocka_unit_test(only_barriers_and_events_order_an_out_of_order_queue),
        cmocka_unit_test(a_random_graph_over_several_queues_keeps_its_order),
        cmocka_unit_test(a_failed_event_cancels_only_those_that_wait_for_it),
        cmocka_unit_test(a_callback_may_take_a_lock_that_the_waiter_holds),
        cmocka_unit_test(a_wait_is_not_held_up_by_another_queue),
        cmocka_unit_test(profiling_times_lie_in_order_on_the_host_s_clock),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
