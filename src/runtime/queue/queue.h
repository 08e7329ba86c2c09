#ifndef BELAY_RUNTIME_QUEUE_QUEUE_H
#define BELAY_RUNTIME_QUEUE_QUEUE_H

#include "base/list.h"
#include "runtime/device/context.h"

struct queue {
    struct object object;
    struct context *context;
    struct device *device;
    struct property_list property_list;
    _Atomic cl_command_queue_properties properties;

    /* Under the pool's lock: */
    struct link unfinished;  /* commands, oldest first */
    struct command *barrier; /* the newest unfinished one, if the queue is out of order */
    uint64_t enqueued_count; /* commands are numbered from 1 */
    /* The first command that failed and that no blocking call has reported yet, or 0. */
    _Atomic uint64_t failed_number;
    char failure[256];
};

extern const struct object_type queue_type;

#endif
