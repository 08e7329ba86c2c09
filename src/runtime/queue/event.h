/* Events: those of commands, and user events. */
#ifndef BELAY_RUNTIME_QUEUE_EVENT_H
#define BELAY_RUNTIME_QUEUE_EVENT_H

#include "runtime/queue/notifier.h"
#include "runtime/queue/queue.h"

struct event {
    struct object object;
    struct context *context; /* held by a user event, borrowed from the queue otherwise */
    struct queue *queue;     /* NULL for a user event */
    cl_command_type type;
    bool is_profiled;
    uint64_t number; /* in its queue */

    /* Written under the pool's lock: */
    _Atomic cl_int status;
    cl_ulong reached_ns[CL_QUEUED + 1]; /* when it reached each status */
    struct link notices;                /* for statuses still to come, oldest first */
    struct link dependents;             /* oldest first */
};

extern const struct object_type event_type;

static inline struct event *event_acquire(cl_event handle)
{
    return object_acquire(&event_type, handle);
}

static inline void event_init(struct event *event, cl_command_type type)
{
    event->type = type;
    list_init(&event->notices);
    list_init(&event->dependents);
}

static inline bool event_has_ended(const struct event *event)
{
    return event->status <= CL_COMPLETE;
}

#endif
