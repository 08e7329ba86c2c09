#include "guard/call.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "guard/api/callback.h"
#include "guard/api/explain.h"
#include "guard/api/unchecked.h"
#include "guard/draft.h"
#include "guard/host/pins.h"
#include "guard/host/pointer.h"
#include "guard/host/region.h"
#include "guard/objects/leak.h"
#include "guard/objects/listener.h"
#include "guard/objects/record.h"
#include "guard/order/command.h"
#include "guard/order/deadlock.h"
#include "guard/trace/trace.h"
#include "guard/vendor/fork.h"
#include "guard/vendor/recorder.h"
#include "guard/vendor/slots.h"
#include "guard/vendor/watchdog.h"
#include "report/module.h"
#include "report/refusal.h"
#include "report/session.h"

struct guard guard = {.calls_in_driver = LIST_EMPTY(guard.calls_in_driver)};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
static _Thread_local struct call *current_call;
static bool is_idle;

void guard_lock(void)
{
    pthread_mutex_lock(&lock);
}

void guard_unlock(void)
{
    pthread_mutex_unlock(&lock);
    drafts_publish();
    pins_finish_releases();
}

bool guard_sleep(uint64_t duration_ns)
{
    uint64_t end_ns = clock_now_ns() + duration_ns;
    struct timespec end = {(time_t)(end_ns / 1000000000), (long)(end_ns % 1000000000)};
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool is_woken = !pthread_cond_clockwait(&change, &lock, CLOCK_MONOTONIC, &end);
    pthread_setcancelstate(cancel_state, NULL);
    return is_woken;
}

void guard_wake(void)
{
    pthread_cond_broadcast(&change);
}

static void lock_for_fork(void)
{
    guard_lock();
    pins_lock();
}

static void unlock_in_parent(void)
{
    pins_unlock();
    pthread_mutex_unlock(&lock);
}

static void unlock_in_child(void)
{
    list_init(&guard.calls_in_driver);
    change = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    fork_note_child();
    pins_note_child();
    deadlock_forget();
    recorder_forget();
    watchdog_forget();
    leak_forget();
    trace_forget();
    unlock_in_parent();
}

/* The hooks are of no use if the program has an allocator linked in, which comes before them. */
static bool sees_own_allocation(void)
{
    struct host_block block;
    void *volatile sample = malloc(64);
    bool is_seen = guard.hooks->find_block((uintptr_t)sample, false, &block) && !block.is_freed;
    free(sample);
    return is_seen;
}

static void start_guard(void)
{
    guard.settings = settings_get();
    struct session *session = session_get();
    if (session)
        session->has_calls = true;
    guard.is_tracing = guard.settings->trace || trace_is_timing();
    /* Checks on a vendor's kernels need the guard's records of SVM. */
    uint32_t kinds =
        KINDS_OF_GUARD | (strcmp(guard.settings->driver, "belay") ? KINDS_OF_KERNELS : 0);
    is_idle = !guard.is_tracing && !(guard.settings->checks & kinds) && !guard.settings->sync;
    if (is_idle)
        return;
    guard.hooks = dlsym(RTLD_DEFAULT, HOST_HOOKS_SYMBOL);
    if (guard.hooks) {
        guard.is_heap_tracked = sees_own_allocation();
        guard.hooks->set_claimant(&pins_claimant);
    }
    /* Loading a library takes the dynamic linker's lock, which must not be done under ours. */
    region_prepare();
    callsite_current();
    if (guard.settings->is_under_run)
        module_load_libdw();
    if (guard_is_checking(KIND_LEAK))
        leak_schedule();
    unchecked_note_start();
    pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}

bool call_begin(struct call *call, const struct route *route, enum api_id id, void *return_address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (current_call) {
        /* From a signal handler or a native kernel, and not the same call further down. */
        if (id == API_clSetUserEventStatus && !call_is(current_call, id))
            guard.may_miss_user_events = true;
        return false;
    }
    pthread_once(&once, start_guard);
    if (is_idle)
        return false;
    *call = (struct call){.api = &api_calls[id], .route = route, .return_address = return_address};
    if (guard.is_tracing)
        call->began_ns = clock_now_ns();
    call->outer_scope = callsite_swap_scope(&call->scope);
    current_call = call;
    guard_lock();
    pins_check_stack((uintptr_t)call);
    return true;
}

void call_end(struct call *call)
{
    list_remove(&call->waiter.link);
    if (call->command)
        command_close(call);
    if (call->callback)
        callback_close(call);
    if (call->listener_ticket)
        listener_close(call);
    if (guard.is_tracing)
        trace_note_call(call);
    if (call->status != CL_SUCCESS && !call->is_refused && call_is_explained())
        explain_failure(call);
    unchecked_note_call(call);
    /* The command has run. A code that speaks of memory would have PyOpenCL enqueue it again. */
    if (call->is_syncing && call->status != CL_SUCCESS)
        call->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (unsigned i = 0; i < call->api->parameter_count; i++)
        record_drop(call->objects[i]);
    record_drop(call->created);
    record_drop(call->argument);
    guard_unlock();
    if (call->errcode_ret)
        *call->errcode_ret = call->status;
    current_call = NULL;
    callsite_swap_scope(call->outer_scope);
}

void call_take_errcode(struct call *call, cl_int **errcode_ret)
{
    if (pointer_check(call, "errcode_ret", *errcode_ret, sizeof(cl_int), _Alignof(cl_int),
                      POINTER_WRITE))
        call->errcode_ret = *errcode_ret;
    *errcode_ret = &call->status;
}

void call_leave(struct call *call)
{
    list_insert(&guard.calls_in_driver, &call->in_driver);
    guard_unlock();
    if (call->route->is_vendor && guard.hooks)
        call->was_in_driver = guard.hooks->set_in_driver(true);
}

void call_resume(struct call *call)
{
    if (call->route->is_vendor && guard.hooks)
        guard.hooks->set_in_driver(call->was_in_driver);
    guard_lock();
    list_remove(&call->in_driver);
}

static bool is_slot_empty(const struct call *call)
{
    const struct record *first = call->objects[0];
    if (!first || call->api->slot == API_NO_SLOT ||
        call_is(call, API_clGetExtensionFunctionAddressForPlatform))
        return false;
    void *const *table = (void *const *)slots_find_table(call->route->driver, first->handle);
    return table && !table[call->api->slot / sizeof *table];
}

bool call_descend(struct call *call, bool is_provided)
{
    if (call_is_on_track(call) && !call->is_syncing)
        deadlock_keep_order(call);
    if (call_is_on_track(call) && call->command && !call->is_syncing)
        command_admit(call);
    if (call->is_refused)
        return false;
    if (!is_provided || (call->route->is_vendor && is_slot_empty(call))) {
        call->status = CL_INVALID_OPERATION;
        call->reason = "the driver, or its loader, does not have this function";
        return false;
    }
    if (call->route->is_vendor) {
        recorder_note_descent(call);
        watchdog_note_descent(call);
    }
    refusal_take();
    call_leave(call);
    return true;
}

void call_ascend(struct call *call)
{
    if (call->status != CL_SUCCESS)
        call->reason = refusal_take();
    call_resume(call);
    if (call->route->is_vendor)
        recorder_note_ascent(call);
    if (call->command && !call->is_syncing)
        command_submit(call);
}

struct interruption call_interrupt(void)
{
    struct interruption interruption = {current_call, callsite_swap_scope(NULL),
                                        guard.hooks && guard.hooks->set_in_driver(false)};
    current_call = NULL;
    return interruption;
}

void call_continue(struct interruption interruption)
{
    current_call = interruption.call;
    callsite_swap_scope(interruption.scope);
    if (guard.hooks)
        guard.hooks->set_in_driver(interruption.was_in_driver);
}

void call_exempt_thread(void)
{
    static struct call endless;
    current_call = &endless;
}

struct interruption call_begin_own(void)
{
    struct interruption interruption = call_interrupt();
    call_exempt_thread();
    return interruption;
}

bool call_is_in_progress(void)
{
    return current_call;
}

void call_refuse(struct call *call, cl_int status)
{
    call->is_refused = true;
    call->status = status;
}

int call_find_parameter(const struct call *call, const char *name)
{
    for (int i = 0; call->api->parameters[i].name; i++)
        if (!strcmp(call->api->parameters[i].name, name))
            return i;
    return -1;
}

uintptr_t call_value(const struct call *call, const char *name)
{
    int index = call_find_parameter(call, name);
    return index < 0 ? 0 : call->values[index];
}

struct record *call_object(const struct call *call, const char *name)
{
    int index = call_find_parameter(call, name);
    return index < 0 ? NULL : call->objects[index];
}
