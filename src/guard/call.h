/* One API call on its way through the guard, and what is true of the whole process. */
#ifndef BELAY_GUARD_CALL_H
#define BELAY_GUARD_CALL_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/list.h"
#include "base/macros.h"
#include "base/settings.h"
#include "guard/api.h"
#include "guard/hooks.h"
#include "guard/lock.h"
#include "report/callsite.h"

/* A way in, and the driver beneath it. */
struct route {
    const cl_icd_dispatch *front, *driver;
    bool is_vendor;
    bool is_idle; /* the settings ask for nothing that the guard does on this route */
};

/* A blocking call that waits for a user event. See order/deadlock.h. */
struct held_wait {
    struct link link;
    pid_t thread;
    bool is_held;       /* in the guard, where it can still be refused */
    bool is_in_the_way; /* of another thread's call */
    bool is_settled;    /* it has its place in the driver */
    clockid_t clock;    /* of its thread's processor time */
    uint64_t let_go_at_ns;
};

struct call {
    const struct api_call *api;
    const struct route *route;
    void *return_address;
    uintptr_t values[API_MAX_PARAMETERS];       /* the arguments as the application gave them */
    struct record *objects[API_MAX_PARAMETERS]; /* held records of those that are handles */
    struct record *context, *created;
    cl_int status, *errcode_ret;
    uintptr_t result;  /* if that is a handle or a pointer */
    bool is_refused;   /* by the guard, which has said why */
    bool is_untracked; /* it uses a handle that the guard does not know and was told not to check */
    bool is_syncing;   /* it has succeeded, and --sync now waits for its command */
    bool has_waited;   /* it is a blocking call, and got as far as waiting */
    size_t answer_bytes; /* what a query that failed for want of room would have needed */
    const char *reason;  /* the driver's own words for a failure */

    struct guarded_command *command; /* what it enqueues or waits for */
    struct resource *launch; /* held: what it enqueues, on a vendor's device; see vendor/launch.h */
    uint64_t launch_horizon; /* the number of the latest launch before it went to the driver */
    bool is_launch_unfollowed;    /* it should have a launch, but none could be opened */
    bool has_read_program;        /* see vendor/build.h */
    struct pending_read *reading; /* likewise */
    bool has_added_profiling;     /* to the queue that it creates */
    struct callback *callback;
    void *listener_ticket;
    struct record *argument; /* the held object that clSetKernelArg is given */

    /* For traces. */
    uint64_t began_ns;
    size_t answer_count; /* of the items that a query wrote */

    struct held_wait waiter;
    struct link in_driver;
    struct blackbox_entry *recorded;
    uint64_t descended_ns; /* kept only for the watchdog */
    struct callsite_scope scope, *outer_scope;
    bool is_unlocked, was_in_driver;
};

/* What is true of the whole process. */
extern struct guard {
    const struct settings *settings;
    const struct host_hooks *hooks; /* NULL outside `belay run` */
    bool is_heap_tracked, is_tracing;
    bool follows_custody; /* see custody/custody.h */
    /* The application can order commands, create objects, or set arguments or user events in ways
     * that the guard does not see, so whatever rests on having seen all of that is off. The end of
     * the call that sets one reports it. */
    bool may_miss_order, may_miss_objects, may_miss_arguments;
    atomic_bool may_miss_user_events; /* set without the lock */
    /* Likewise for the values of arguments, without which a kernel cannot be given checks. */
    atomic_bool may_miss_values;
    bool has_svm; /* so a pointer that a kernel loads may lead outside its arguments */
    bool has_several_queues;
    bool is_forked;                /* since its first call, so a driver may have lost its threads */
    atomic_uint unset_user_events; /* read without the lock */
    unsigned running_callback_count;
    struct link calls_in_driver;
} guard;

static inline bool guard_is_checking(enum kind kind)
{
    return guard.settings->checks & KIND_BIT(kind);
}

/* These five are about kernels on a vendor's device. */
static inline bool guard_checks_kernels(void)
{
    return guard.settings->checks & KINDS_OF_MEMORY;
}

static inline bool guard_mirrors_launches(void)
{
    return guard.settings->checks & KINDS_OF_KERNELS & KINDS_OPTIONAL || guard.settings->compare;
}

static inline bool guard_copies_launches(void)
{
    return guard_mirrors_launches() || guard.settings->capture_path;
}

/* Or at least reads their programs and keeps their arguments, as if it were to. */
static inline bool guard_replaces_kernels(void)
{
    return guard_checks_kernels() || guard.settings->slice_ns || guard_copies_launches();
}

static inline bool guard_times_kernels(void)
{
    return guard_is_checking(KIND_LONG_KERNEL) || guard.settings->slice_ns;
}

/* Whether every command is timed, on any device. */
static inline bool guard_times_commands(void)
{
    return guard.settings->timeline_path || guard.settings->profile;
}

/* Whether vendor/watchdog.c follows the call's command. */
static inline bool call_is_watched(const struct call *call)
{
    return call->route->is_vendor && guard.settings->kernel_timeout_ns &&
           guard_is_checking(KIND_DRIVER_HANG);
}

/* All that a lower folder of the guard needs from a higher one. api/guard.c fills it in. */
extern const struct upcalls {
    void (*finish_releases)(void);
    void (*note_mem_death)(struct record *mem);
    void (*drop_command)(struct guarded_command *command);
    void (*note_retirement)(struct guarded_command *command);
    bool (*may_callback_run)(void);
    void (*note_pointer)(uintptr_t start, size_t size_bytes); /* if guard.follows_custody */
} upcalls;

/* The call that this thread is in, or NULL. A further one is the guard's own, or the same call on
 * its way through a second route, and is not guarded. */
extern _Thread_local struct call *current_call;
/* How many of the application's callbacks this thread is in. */
extern _Thread_local unsigned callback_depth;

/* Drops the lock for one statement, which may use the driver and must not be left by a jump.
 * `call` is NULL unless the statement uses the driver on behalf of one of the application's calls.
 */
#define WITHOUT_LOCK(call)                                                                         \
    for (bool once_ = (call_leave(call), true); once_; once_ = (call_resume(call), false))
void call_leave(struct call *call);
void call_resume(struct call *call);

/* Around the application's code when a driver calls it back. They need no lock. */
struct interruption {
    struct call *call;
    struct callsite_scope *scope;
    bool was_in_driver;
};
struct interruption call_interrupt(void);
void call_continue(struct interruption interruption);
/* Starts, outside any call of the application's, calls of the guard's own, which are not guarded.
 * call_continue() ends them. */
struct interruption call_begin_own(void);

void call_refuse(struct call *call, cl_int status);

static inline bool call_is_on_track(const struct call *call)
{
    return !call->is_refused && !call->is_untracked;
}

static inline bool call_has_succeeded(const struct call *call)
{
    return call->status == CL_SUCCESS && !call->is_untracked;
}

/* Whether a call that the driver fails is a finding. */
static inline bool call_is_explained(void)
{
    return guard.settings->is_under_run && guard_is_checking(KIND_API_ERROR);
}

static inline bool call_is(const struct call *call, enum api_id id)
{
    return call->api == &api_calls[id];
}

static inline bool call_finishes_queue(const struct call *call)
{
    return call->is_syncing || call_is(call, API_clFinish);
}

static inline bool call_has(const struct call *call, enum api_parameter_id id)
{
    return call->api->positions[id];
}

/* A parameter's value, and the record of one that is a handle. 0 and NULL if the call lacks it. */
static inline uintptr_t call_value(const struct call *call, enum api_parameter_id id)
{
    return call_has(call, id) ? call->values[call->api->positions[id] - 1] : 0;
}

/* Whether custody/ asks if the call's command has run by the time that the call returns. */
static inline bool call_may_end_at_once(const struct call *call)
{
    return guard.follows_custody && !call->route->is_vendor &&
           (call_has(call, PARAM_blocking_read) || call_has(call, PARAM_blocking_map) ||
            call_has(call, PARAM_blocking_copy) || call_has(call, PARAM_mapped_ptr) ||
            call_is(call, API_clEnqueueSVMUnmap));
}

static inline void *call_object(const struct call *call, enum api_parameter_id id)
{
    return call_has(call, id) ? call->objects[call->api->positions[id] - 1] : NULL;
}

#endif
