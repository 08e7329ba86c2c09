/* Commands that only order other commands. */
#include "runtime/core/api.h"
#include "runtime/queue/command.h"

static cl_int enqueue_marker(struct queue *queue, cl_command_type type, struct sync sync)
{
    struct command_request request = {
        .type = type, .follows_all = !sync.wait_count, .precedes_all = type == CL_COMMAND_BARRIER};
    return command_enqueue(queue, &request, sync);
}

cl_int api_enqueue_marker_with_wait_list(struct queue *queue, struct sync sync)
{
    return enqueue_marker(queue, CL_COMMAND_MARKER, sync);
}

cl_int api_enqueue_barrier_with_wait_list(struct queue *queue, struct sync sync)
{
    return enqueue_marker(queue, CL_COMMAND_BARRIER, sync);
}

cl_int api_enqueue_marker(struct queue *queue, cl_event *event)
{
    if (!event)
        return refuse(CL_INVALID_VALUE, "event is NULL");
    return enqueue_marker(queue, CL_COMMAND_MARKER, (struct sync){.event_out = event});
}

cl_int api_enqueue_wait_for_events(struct queue *queue, cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return refuse(CL_INVALID_VALUE, "the list of events is NULL or empty");
    cl_int err =
        enqueue_marker(queue, CL_COMMAND_BARRIER, (struct sync){count, events, NULL, false});
    return err == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : err;
}
