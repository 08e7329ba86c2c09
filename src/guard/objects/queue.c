#include "guard/objects/queue.h"

#include <string.h>

#include "guard/objects/query.h"

void queue_add_profiling(struct call *call, cl_command_queue_properties *flags)
{
    bool is_needed = guard_times_commands() || (call->route->is_vendor && guard_times_kernels());
    call->has_added_profiling =
        is_needed && !(*flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    if (call->has_added_profiling)
        *flags |= CL_QUEUE_PROFILING_ENABLE;
}

/* With the 0 that ends the list. */
static size_t count_words(const cl_queue_properties *list)
{
    size_t count = 0;
    while (list && list[count])
        count += 2;
    return list ? count + 1 : 0;
}

void queue_add_profiling_property(struct call *call, const cl_queue_properties **properties)
{
    static _Thread_local cl_queue_properties list[QUEUE_MOST_PROPERTIES + 2];
    if (count_words(*properties) > QUEUE_MOST_PROPERTIES)
        return;
    memset(list, 0, sizeof list);
    if (*properties)
        memcpy(list, *properties, count_words(*properties) * sizeof *list);
    cl_queue_properties *pair = list;
    while (*pair && *pair != CL_QUEUE_PROPERTIES)
        pair += 2;
    pair[0] = CL_QUEUE_PROPERTIES;
    queue_add_profiling(call, &pair[1]);
    if (call->has_added_profiling)
        *properties = list;
}

void queue_describe(struct call *call, struct guarded_queue *queue)
{
    const cl_icd_dispatch *driver = call->route->driver;
    cl_command_queue handle = queue->object.handle;
    cl_command_queue_properties flags = 0;
    cl_device_id device = NULL;
    WITHOUT_LOCK(call) {
        flags = QUERY(cl_bitfield, 0, driver->clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
        device = QUERY(cl_device_id, NULL, driver->clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
    }
    static bool has_queue;
    guard.has_several_queues |= has_queue;
    has_queue = true;
    queue->device = device;
    queue->is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->is_profiling_hidden |= call->has_added_profiling;
    queue->has_profiling = flags & CL_QUEUE_PROFILING_ENABLE && !queue->is_profiling_hidden;
    const cl_queue_properties *given =
        (const cl_queue_properties *)call_value(call, PARAM_properties);
    if (call->has_added_profiling && given && !call_is(call, API_clCreateCommandQueue)) {
        queue->given_count = MIN(count_words(given), QUEUE_MOST_PROPERTIES);
        memcpy(queue->given, given, queue->given_count * sizeof *given);
    }
}

bool queue_pass_query(struct call *call, const struct guarded_queue *queue,
                      cl_command_queue_info name, size_t capacity, void *value, size_t *size_out)
{
    if (!queue->is_profiling_hidden || name != CL_QUEUE_PROPERTIES_ARRAY)
        return true;
    /* A driver from before OpenCL 3.0 does not know this query. */
    WITHOUT_LOCK(call)
        call->status = call->route->driver->clGetCommandQueueInfo(queue->object.handle, name, 0,
                                                                  NULL, &(size_t){0});
    if (call->status != CL_SUCCESS)
        return false;
    size_t size_bytes = queue->given_count * sizeof *queue->given;
    if (value && capacity < size_bytes) {
        call->status = CL_INVALID_VALUE;
        call->answer_bytes = size_bytes;
        return false;
    }
    if (value)
        memcpy(value, queue->given, size_bytes);
    if (size_out)
        *size_out = size_bytes;
    return false;
}

void queue_hide_profiling(const struct guarded_queue *queue, cl_command_queue_info name,
                          void *value)
{
    cl_command_queue_properties flags;
    if (!queue->is_profiling_hidden || name != CL_QUEUE_PROPERTIES || !value)
        return;
    memcpy(&flags, value, sizeof flags);
    flags &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    memcpy(value, &flags, sizeof flags);
}

bool queue_pass_profiling_query(struct call *call, const struct guarded_event *event)
{
    if (!event->command || !event->command->queue || !event->command->queue->is_profiling_hidden)
        return true;
    call->status = CL_PROFILING_INFO_NOT_AVAILABLE;
    return false;
}
