#include "runtime/queue/event.h"

#include "cpu/compilation.h"
#include "cpu/pool.h"
#include "runtime/core/api.h"
#include "runtime/queue/schedule.h"

static void destroy_event(struct object *object)
{
    struct event *event = (struct event *)object;
    if (event->queue) {
        object_drop(event->queue);
        return;
    }
    /* Nothing can set this user event any more, so what waits for it would wait for ever. */
    pool_lock();
    if (!event_has_ended(event))
        schedule_end_event(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    pool_unlock();
    object_drop(event->context);
}

const struct object_type event_type = {TAG_EVENT, "event", CL_INVALID_EVENT, destroy_event};

cl_int api_create_user_event(struct context *context, struct event **out)
{
    struct event *event = *out = object_create(&event_type, sizeof *event);
    if (!event)
        return refuse_no_memory();
    event_init(event, CL_COMMAND_USER);
    event->status = CL_SUBMITTED;
    event->context = object_hold(context);
    return CL_SUCCESS;
}

cl_int api_set_user_event_status(struct event *event, cl_int status)
{
    if (event->queue)
        return refuse(CL_INVALID_EVENT, "the event belongs to a command: it is not a user event");
    if (status > CL_COMPLETE)
        return refuse(CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative, not %d",
                      status);
    pool_lock();
    bool was_set = event_has_ended(event), has_notices = !list_is_empty(&event->notices);
    if (!was_set)
        schedule_end_event(event, status);
    pool_unlock();
    schedule_resume();
    if (has_notices)
        notifier_settle();
    return was_set ? refuse(CL_INVALID_OPERATION, "the user event's status has been set before")
                   : CL_SUCCESS;
}

static cl_int check_events(cl_uint count, const cl_event *handles)
{
    if (!count || !handles)
        return refuse(CL_INVALID_VALUE, "the list of events is NULL or empty");
    SCOPED struct event *first = event_acquire(handles[0]);
    cl_int err = first ? CL_SUCCESS : CL_INVALID_EVENT;
    for (cl_uint i = 1; !err && i < count; i++) {
        SCOPED struct event *event = event_acquire(handles[i]);
        err =
            event ? context_check_same(first->context, event->context, "event") : CL_INVALID_EVENT;
    }
    return err;
}

cl_int api_wait_for_events(cl_uint count, const cl_event *handles)
{
    cl_int err = check_events(count, handles);
    if (err)
        return err;
    for (cl_uint i = 0; i < count; i++) {
        /* A callback may have released it by now, which means that it has ended. */
        SCOPED struct event *event = event_acquire(handles[i]);
        if (event && schedule_wait(event))
            err = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    return err;
}

cl_int api_set_event_callback(struct event *event, cl_int status, event_callback callback,
                              void *user_data)
{
    if (!callback)
        return refuse(CL_INVALID_VALUE, "the callback is NULL");
    if (status != CL_SUBMITTED && status != CL_RUNNING && status != CL_COMPLETE)
        return refuse(CL_INVALID_VALUE, "%d is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE",
                      status);
    struct notice *notice = alloc_zeroed(sizeof *notice);
    if (!notice)
        return refuse_no_memory();
    pool_lock();
    cl_int now = event->status;
    bool is_deferred = now > status && notifier_start();
    if (is_deferred) {
        *notice = (struct notice){.event = object_hold(event), status, callback, user_data};
        list_insert(&event->notices, &notice->link);
    }
    pool_unlock();
    if (is_deferred)
        return CL_SUCCESS;
    free(notice);
    if (now > status)
        return refuse(CL_OUT_OF_RESOURCES, "the thread that runs callbacks cannot be started");
    callback(object_handle(event), now < 0 ? now : status, user_data);
    return CL_SUCCESS;
}

static cl_int reply_status(const void *subject, struct reply reply)
{
    const struct event *event = subject;
    if (!event_has_ended(event)) {
        compilations_help();
        schedule_resume();
    }
    return reply_uint(reply, (cl_uint)event->status);
}

static const struct info_row event_info[] = {
    {CL_EVENT_COMMAND_EXECUTION_STATUS, .compute = reply_status},
    {CL_EVENT_COMMAND_QUEUE, HANDLE(struct event, queue)},
    {CL_EVENT_CONTEXT, HANDLE(struct event, context)},
    {CL_EVENT_COMMAND_TYPE, FIELD(struct event, type)},
    {CL_EVENT_REFERENCE_COUNT, .compute = reply_reference_count},
};

cl_int api_get_event_info(struct event *event, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("event", event_info), event, name, reply);
}

static const struct info_row profiling_info[] = {
    {CL_PROFILING_COMMAND_QUEUED, FIELD(struct event, reached_ns[CL_QUEUED])},
    {CL_PROFILING_COMMAND_SUBMIT, FIELD(struct event, reached_ns[CL_SUBMITTED])},
    {CL_PROFILING_COMMAND_START, FIELD(struct event, reached_ns[CL_RUNNING])},
    {CL_PROFILING_COMMAND_END, FIELD(struct event, reached_ns[CL_COMPLETE])},
    {CL_PROFILING_COMMAND_COMPLETE, FIELD(struct event, reached_ns[CL_COMPLETE])},
};

cl_int api_get_event_profiling_info(struct event *event, cl_profiling_info name, struct reply reply)
{
    if (!event->is_profiled)
        return refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "%s",
                      event->queue ? "the queue was made without CL_QUEUE_PROFILING_ENABLE"
                                   : "user events are not profiled");
    if (event->status != CL_COMPLETE)
        return refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
    return info_answer(INFO_TABLE("profiling", profiling_info), event, name, reply);
}
