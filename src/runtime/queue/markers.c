/* Commands that only order other commands. */
#include "runtime/core/api.h"
#include "runtime/queue/command.h"

static cl_int enqueue_marker(cl_command_queue handle, cl_command_type type, struct sync sync)
{
    SCOPED struct queue *queue = queue_acquire(handle);
    if (!queue)
        return CL_INVALID_COMMAND_QUEUE;
    struct command_request request = {
        .type = type, .follows_all = !sync.wait_count, .precedes_all = type == CL_COMMAND_BARRIER};
    return command_enqueue(queue, &request, sync);
}

cl_int api_enqueue_marker_with_wait_list(cl_command_queue queue, cl_uint wait_count,
                                         const cl_event *wait_list, cl_event *event)
{
    return enqueue_marker(queue, CL_COMMAND_MARKER, NONBLOCKING(wait_count, wait_list, event));
}

cl_int api_enqueue_barrier_with_wait_list(cl_command_queue queue, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event)
{
    return enqueue_marker(queue, CL_COMMAND_BARRIER, NONBLOCKING(wait_count, wait_list, event));
}

cl_int api_enqueue_marker(cl_command_queue handle, cl_event *event)
{
    SCOPED struct queue *queue = queue_acquire(handle);
    if (queue && !event)
        return refuse(CL_INVALID_VALUE, "event is NULL");
    return api_enqueue_marker_with_wait_list(handle, 0, NULL, event);
}

cl_int api_enqueue_barrier(cl_command_queue queue)
{
    return api_enqueue_barrier_with_wait_list(queue, 0, NULL, NULL);
}

cl_int api_enqueue_wait_for_events(cl_command_queue handle, cl_uint count, const cl_event *events)
{
    SCOPED struct queue *queue = queue_acquire(handle);
    if (queue && (!count || !events))
        return refuse(CL_INVALID_VALUE, "the list of events is NULL or empty");
    cl_int err = api_enqueue_barrier_with_wait_list(handle, count, events, NULL);
    return err == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : err;
}
