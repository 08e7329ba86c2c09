/* One API call on its way through the guard.
 *
 * One lock covers all of the guard's records. A call holds it from call_begin() to call_end(),
 * except while the driver runs. Unless a header says otherwise, its functions need that lock. */
#ifndef BELAY_GUARD_CALL_H
#define BELAY_GUARD_CALL_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/macros.h"
#include "base/settings.h"
#include "guard/api.h"
#include "guard/hooks.h"
#include "guard/list.h"
#include "report/callsite.h"

/* A way in, and the driver beneath it. */
struct route {
    const cl_icd_dispatch *front, *driver;
    const cl_icd_dispatch *onward; /* for a call that is not guarded here */
    bool is_vendor;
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
    bool is_refused;   /* by the guard, which has said why */
    bool is_untracked; /* it uses a handle that the guard does not know and was told not to check */
    bool is_syncing;   /* it has succeeded, and --sync now waits for its command */
    bool has_waited;   /* it is a blocking call, and got as far as waiting */
    size_t answer_bytes; /* what a query that failed for want of room would have needed */
    const char *reason;  /* the driver's own words for a failure */

    struct guarded_command *command; /* what it enqueues or waits for */
    struct callback *callback;
    void *listener_ticket;
    struct record *argument; /* the held object that clSetKernelArg is given */

    /* For traces. */
    uint64_t began_ns;
    uintptr_t result;    /* if that is a handle or a pointer */
    size_t answer_count; /* of the items that a query wrote */
    bool has_added_profiling;

    struct held_wait waiter;
    struct link in_driver;
    struct blackbox_entry *recorded;
    uint64_t descended_ns; /* kept only for the watchdog */
    struct callsite_scope scope, *outer_scope;
    bool was_in_driver;
};

/* What is true of the whole process. */
extern struct guard {
    const struct settings *settings;
    const struct host_hooks *hooks; /* NULL outside `belay run` */
    bool is_heap_tracked, is_tracing;
    /* The application can order commands, create objects, or set arguments or user events in ways
     * that the guard does not see, so whatever rests on having seen all of that is off. The end of
     * the call that sets one reports it. */
    bool may_miss_order, may_miss_objects, may_miss_arguments;
    atomic_bool may_miss_user_events; /* set without the lock */
    struct link calls_in_driver;
} guard;

static inline bool guard_is_checking(enum kind kind)
{
    return guard.settings->checks & KIND_BIT(kind);
}

void guard_lock(void);
/* Also writes the findings that were drafted, and finishes releases that were put off. */
void guard_unlock(void);
/* Unlocks until guard_wake() is called, which gives true, or the time is up. */
bool guard_sleep(uint64_t duration_ns);
void guard_wake(void);

/* Needs no lock. False if the call should go straight to the driver. */
bool call_begin(struct call *call, const struct route *route, enum api_id id, void *return_address);
void call_end(struct call *call);

/* Has the driver's error code come to the guard, which passes it on at the end. */
void call_take_errcode(struct call *call, cl_int **errcode_ret);

/* Around the call itself. False if it must not be made. */
bool call_descend(struct call *call, bool is_provided);
void call_ascend(struct call *call);

/* Around calls that the guard makes to the driver for itself. The lock is dropped in between. */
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
/* Starts, outside any call of the application's, calls of the guard's own. call_continue() ends
 * them. */
struct interruption call_begin_own(void);

/* Makes this thread one of the guard's own, whose calls to a driver are not guarded. */
void call_exempt_thread(void);

/* Needs no lock. True in a signal handler that has interrupted a call, which may hold the lock. */
bool call_is_in_progress(void);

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

/* The position of the parameter called `name`, or -1. */
int call_find_parameter(const struct call *call, const char *name);
/* Its value or record; 0 or NULL if the call has no such parameter. */
uintptr_t call_value(const struct call *call, const char *name);
struct record *call_object(const struct call *call, const char *name);

#endif
