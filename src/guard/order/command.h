/* The commands that the host does not yet know to have finished, and the order among them.
 *
 * A command is retired when the host has waited for it, or for one that follows it, so findings do
 * not depend on timing. See backlog.h for a host that never waits. */
#ifndef BELAY_GUARD_ORDER_COMMAND_H
#define BELAY_GUARD_ORDER_COMMAND_H

#include "base/array.h"
#include "guard/objects/kernel.h"
#include "guard/objects/mem.h"
#include "guard/trace/queues.h"

struct guarded_queue {
    struct record object;
    bool is_out_of_order, has_profiling;
    struct link commands;            /* not retired, oldest first */
    struct guarded_command *barrier; /* the latest that is not retired, of an out-of-order queue */
    struct link gated;               /* those of them that are gated */
    unsigned gated_count;
    size_t unmarked_count;    /* commands of the backlog that come after `marked_through` */
    uint64_t marked_through;  /* the latest command number before the backlog's latest marker */
    unsigned gpu_generation;  /* see vendor/fork.h; 0 unless it is on a vendor's GPU */
    uint64_t flushed_through; /* the latest command number that the program has flushed */
    uint64_t busy_in_look;    /* for walks over all commands */
    struct queue_timing timing;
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
    bool is_gated;     /* it is, or waits for, a user event that has not been set */
    bool is_abandoned; /* a user event that was released before it was set */
    bool is_retired, has_failed, is_watched;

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

void queue_init(struct guarded_queue *queue);
void queue_describe(struct call *call, struct guarded_queue *queue);
void queue_note_flush(struct call *call, struct guarded_queue *queue);
void event_note_death(struct record *event);
void event_free_record(struct record *event);

struct guarded_command *command_hold(struct guarded_command *command);
void command_drop(struct guarded_command *command); /* accepts NULL */

/* Writes "kernel 'blur'" or the call's name. */
enum { COMMAND_NAME_BYTES = 96 };
const char *command_name(const struct guarded_command *command, char name[COMMAND_NAME_BYTES]);

/* The life of call->command. `event` points to the call's own parameter, if it has one. */
void command_open(struct call *call, size_t wait_count, const cl_event *waits, cl_event **event,
                  bool is_blocking);
void command_open_wait(struct call *call, struct guarded_queue *queue, size_t count,
                       const cl_event *events);
void command_make_marker(struct call *call);
void command_make_barrier(struct call *call);
void command_admit(struct call *call);
void command_submit(struct call *call);
void command_close(struct call *call);

void command_create_user_event(struct call *call, struct guarded_event *event);
/* Before the driver, which may run the commands and their callbacks within the call. */
void command_set_user_event(struct call *call, struct guarded_event *event, cl_int status);

/* The gated command or user event that `command` waits for directly, or NULL. */
struct guarded_command *command_find_gate(const struct guarded_command *command);

/* The host now knows that `command`, and so all that it waits for, has finished. */
void command_observe(struct guarded_command *command);
/* Likewise that it has started. */
void command_observe_start(struct guarded_command *command);
/* Likewise for the commands that use an object, whose destructor the driver has called. */
void command_observe_users(struct record *object);
/* Likewise for those that use the SVM allocation at `pointer`. */
void command_observe_svm_users(struct call *call, const void *pointer);
/* Retires the commands of a walk, and all that they wait for, as having finished at some time. */
struct walk;
void command_retire_all(struct walk *walk);
/* The program can now learn of progress in ways that the guard does not see. */
void command_lose_sight(struct call *call);

#endif
