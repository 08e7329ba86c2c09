/* Records of queues, commands and events. order/command.h keeps the order among commands.
 *
 * Commands have times only on queues with profiling, so it is switched on for whatever needs them.
 * An application that did not ask for it is answered as if it were off. */
#ifndef BELAY_GUARD_OBJECTS_QUEUE_H
#define BELAY_GUARD_OBJECTS_QUEUE_H

#include "base/array.h"
#include "guard/objects/kernel.h"
#include "guard/objects/mem.h"

enum { QUEUE_MOST_PROPERTIES = 31, QUEUE_MOST_LANES = 16 };

struct guarded_queue {
    struct record object;
    cl_device_id device; /* NULL if the driver has not said */
    bool is_out_of_order, has_profiling;
    struct link commands;            /* not retired, oldest first */
    struct guarded_command *barrier; /* the latest that is not retired, of an out-of-order queue */
    struct link gated;               /* those of them that are gated */
    unsigned gated_count;
    size_t unmarked_count;    /* commands of the backlog that come after `marked_through` */
    uint64_t marked_through;  /* the latest command number before the backlog's latest marker */
    unsigned gpu_generation;  /* see vendor/fork.c; 0 unless it is on a vendor's GPU */
    uint64_t flushed_through; /* the latest command number that the program has flushed */
    uint64_t awaited_through; /* likewise that it has waited for, other than in a blocking write */
    uint64_t vendors_write;   /* at most the number of its latest blocking write; for custody/ */
    uint64_t busy_in_look;    /* for walks over all commands */
    unsigned unmarked_launch_count; /* see vendor/unmarked.c */
    bool has_failed_launch;         /* on a vendor's device, and no blocking call has said so yet */

    /* If the guard has added profiling: the list of properties that the application gave. */
    bool is_profiling_hidden;
    cl_queue_properties given[QUEUE_MOST_PROPERTIES];
    size_t given_count;
    /* Commands that overlap go on separate tracks of the timeline. */
    uint64_t lane_ends_ns[QUEUE_MOST_LANES];
};

struct guarded_event {
    struct record object;
    struct guarded_command
        *command; /* held; NULL if the guard did not see where the event came from */
    unsigned unflushed_polls;
};

/* Commands of one queue: those up to a number, and one more. */
struct ancestors {
    const struct guarded_queue *queue;
    uint64_t through, number;
};

/* A command; also a user event, or a wait such as clFinish, which are in no queue's list. */
struct guarded_command {
    unsigned holds;
    const struct api_call *api;
    const struct callsite *site;
    struct guarded_queue *queue;   /* held, or NULL */
    struct guarded_kernel *kernel; /* held, or NULL */
    uint64_t number;               /* in order of submission; 0 until then */
    uint64_t horizon;              /* the latest number when its call began */
    uint64_t submitted_ns;         /* only if it has an event */

    ARRAY(struct guarded_command *) waits;     /* held until it is retired */
    ARRAY(struct guarded_command *) held_back; /* while it is gated, those that wait for it; held */
    ARRAY(struct ancestors) known;             /* some that it has been found to wait for */
    size_t gate_count;                         /* how many of `waits` are gated */
    bool follows_all;                          /* it also waits for all before it in its queue */
    bool is_barrier, is_blocking, is_wait, is_user_event;
    bool may_outlast_call; /* a blocking write, whose event the program has not looked at */
    bool is_gated;         /* it is, or waits for, a user event that has not been set */
    bool is_abandoned;     /* a user event that was released before it was set */
    bool is_retired, has_failed, is_watched;
    bool has_run; /* or never will; the guard knows that, but the host need not */

    struct pin *pins;
    struct access *accesses;
    struct use *uses;
    cl_event *event, own_event;
    unsigned recorder_slot;

    struct link in_queue;
    struct link in_state; /* among its queue's gated commands, or else in the backlog */
    uint64_t mark;
    struct guarded_command *next_to_visit;
};

void queue_add_profiling(struct call *call, cl_command_queue_properties *flags);
void queue_add_profiling_property(struct call *call, const cl_queue_properties **properties);
void queue_describe(struct call *call, struct guarded_queue *queue);

/* False if it has answered the query in the driver's place. */
bool queue_pass_query(struct call *call, const struct guarded_queue *queue,
                      cl_command_queue_info name, size_t capacity, void *value, size_t *size_out);
void queue_hide_profiling(const struct guarded_queue *queue, cl_command_queue_info name,
                          void *value);
bool queue_pass_profiling_query(struct call *call, const struct guarded_event *event);

#endif
