/* Commands: what every clEnqueue call makes once it has checked its own arguments. */
#ifndef BELAY_RUNTIME_QUEUE_COMMAND_H
#define BELAY_RUNTIME_QUEUE_COMMAND_H

#include "cpu/pool.h"
#include "runtime/queue/event.h"

/* What a command does with its payload. Any member may be NULL. */
struct action {
    void (*work)(void *payload);     /* on several threads at once, if the parallelism allows */
    void (*time_out)(void *payload); /* if given, --kernel-timeout applies */
    /* Once, after the work. False if the command failed, with the cause in `why`. */
    bool (*finish)(void *payload, struct text *why);
    void (*discard)(void *payload); /* frees what it owns, whether or not the command ran */
    /* Once, before the work, under the pool's lock. Gives the most threads that are of use. */
    unsigned (*start)(void *payload);
};

/* The arguments that enqueue calls have in common. */
struct sync {
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event_out;
    bool is_blocking;
};

struct command_request {
    cl_command_type type;
    const struct action *action; /* NULL if it only takes its place in the queue */
    void *payload;               /* moved into the command */
    size_t payload_bytes;
    void *const *uses; /* objects that must outlive the work; some may be NULL */
    size_t use_count;
    struct gate *gate; /* if not NULL, the command waits for it to open */
    unsigned parallelism;
    bool is_brief;     /* running it costs less than handing it to another thread */
    bool follows_all;  /* it waits for all earlier commands, even in an out-of-order queue */
    bool precedes_all; /* all later commands wait for it */
};

/* Enqueues the command and, if the call is blocking, waits for it. The payload is discarded in the
 * end, also if the call is refused. */
cl_int command_enqueue(struct queue *queue, const struct command_request *request,
                       struct sync sync);

/* Records that `command` may not start until `event` has ended. */
struct dependency {
    struct link link; /* in the event's list */
    struct command *command;
    struct event *event; /* held until the command is enqueued */
    bool only_orders;    /* the command runs even if the event fails */
};

struct command {
    struct event event;
    struct job job;
    const struct action *action;
    void *payload;
    void **uses;
    size_t use_count;
    struct dependency *dependencies;
    size_t dependency_count;
    struct gate *gate;
    bool is_brief, follows_all, precedes_all;
    cl_int outcome;  /* the status that it will end with */
    struct text why; /* the cause of its failure, unless that was an event that it waited for */

    /* Under the pool's lock: */
    struct link link;
    struct dependency on_barrier;
    size_t obstacle_count; /* how many things it still waits for before it can start */
};

static inline struct command *command_of(const struct job *job)
{
    return (struct command *)((char *)job - offsetof(struct command, job));
}

#endif
