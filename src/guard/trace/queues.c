#include "guard/trace/queues.h"

#include <string.h>

#include "guard/order/command.h"
#include "guard/trace/trace.h"

void profiling_add_flag(struct call *call, cl_command_queue_properties *properties)
{
    call->has_added_profiling = trace_is_timing() && !(*properties & CL_QUEUE_PROFILING_ENABLE);
    if (call->has_added_profiling)
        *properties |= CL_QUEUE_PROFILING_ENABLE;
}

/* With the 0 that ends the list. */
static size_t count_words(const cl_queue_properties *list)
{
    size_t count = 0;
    while (list && list[count])
        count += 2;
    return list ? count + 1 : 0;
}

void profiling_add_property(struct call *call, const cl_queue_properties **properties)
{
    static _Thread_local cl_queue_properties list[QUEUE_MOST_PROPERTIES + 2];
    if (!trace_is_timing() || count_words(*properties) > QUEUE_MOST_PROPERTIES)
        return;
    memset(list, 0, sizeof list);
    if (*properties)
        memcpy(list, *properties, count_words(*properties) * sizeof *list);
    cl_queue_properties *pair = list;
    while (*pair && *pair != CL_QUEUE_PROPERTIES)
        pair += 2;
    pair[0] = CL_QUEUE_PROPERTIES;
    profiling_add_flag(call, &pair[1]);
    *properties = list;
}

void profiling_note_queue(struct call *call, struct guarded_queue *queue)
{
    struct queue_timing *timing = &queue->timing;
    timing->device = (const void *)call_value(call, "device");
    if (!call->has_added_profiling)
        return;
    timing->is_hidden = true;
    queue->has_profiling = false;
    const cl_queue_properties *given = (const cl_queue_properties *)call_value(call, "properties");
    if (given && !call_is(call, API_clCreateCommandQueue)) {
        timing->given_count = MIN(count_words(given), QUEUE_MOST_PROPERTIES);
        memcpy(timing->given, given, timing->given_count * sizeof *given);
    }
}

bool profiling_pass_queue_query(struct call *call, const struct guarded_queue *queue,
                                cl_command_queue_info name, size_t capacity, void *value,
                                size_t *size_out)
{
    if (!queue->timing.is_hidden || name != CL_QUEUE_PROPERTIES_ARRAY)
        return true;
    size_t size_bytes = queue->timing.given_count * sizeof *queue->timing.given;
    if (value && capacity < size_bytes) {
        call->status = CL_INVALID_VALUE;
        call->answer_bytes = size_bytes;
        return false;
    }
    if (value)
        memcpy(value, queue->timing.given, size_bytes);
    if (size_out)
        *size_out = size_bytes;
    return false;
}

void profiling_hide_flag(struct call *call, const struct guarded_queue *queue,
                         cl_command_queue_info name, void *value)
{
    (void)call;
    cl_command_queue_properties flags;
    if (!queue->timing.is_hidden || name != CL_QUEUE_PROPERTIES || !value)
        return;
    memcpy(&flags, value, sizeof flags);
    flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    memcpy(value, &flags, sizeof flags);
}

bool profiling_pass_event_query(struct call *call, const struct guarded_event *event)
{
    if (!event->command || !event->command->queue || !event->command->queue->timing.is_hidden)
        return true;
    call->status = CL_PROFILING_INFO_NOT_AVAILABLE;
    return false;
}
