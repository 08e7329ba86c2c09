#include "guard/api/guard.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/clock.h"
#include "guard/api/callback.h"
#include "guard/api/explain.h"
#include "guard/api/unchecked.h"
#include "guard/custody/custody.h"
#include "guard/host/pins.h"
#include "guard/host/pointer.h"
#include "guard/host/region.h"
#include "guard/objects/leak.h"
#include "guard/objects/listener.h"
#include "guard/order/backlog.h"
#include "guard/order/deadlock.h"
#include "guard/order/mapping.h"
#include "guard/trace/outputs.h"
#include "guard/trace/trace.h"
#include "guard/vendor/background.h"
#include "guard/vendor/driver.h"
#include "guard/vendor/launch.h"
#include "guard/vendor/steps.h"
#include "report/module.h"
#include "report/refusal.h"
#include "report/session.h"

const struct upcalls upcalls = {
    .finish_releases = pins_finish_releases,
    .note_mem_death = mapping_note_death,
    .drop_command = command_drop_of_event,
    .note_retirement = recorder_note_finish,
    .may_callback_run = callback_may_run,
    .note_pointer = custody_note_pointer,
};

static void lock_for_fork(void)
{
    background_prepare_fork();
    guard_lock();
    pins_lock();
}

static void unlock_in_parent(void)
{
    pins_unlock();
    guard_unlock_after_fork(false);
}

static void unlock_in_child(void)
{
    list_init(&guard.calls_in_driver);
    guard.is_forked = true;
    pins_note_child();
    deadlock_forget();
    recorder_forget();
    watchdog_forget();
    launches_forget();
    launch_enqueues.has_lost_locks |= background_forget();
    trace_forget();
    pins_unlock();
    custody_forget();
    guard_unlock_after_fork(true);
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
    guard.is_tracing = guard.settings->trace || guard_times_commands();
    guard.follows_custody =
        guard_is_checking(KIND_UNMAPPED_ACCESS) || guard_is_checking(KIND_HOST_RACE);
    guard.hooks = dlsym(RTLD_DEFAULT, HOST_HOOKS_SYMBOL);
    if (guard.hooks) {
        guard.is_heap_tracked = sees_own_allocation();
        guard.hooks->set_claimant(&pins_claimant);
    }
    /* Loading a library takes the dynamic linker's lock, which must not be done under ours. */
    region_prepare();
    callsite_current();
    if (guard.settings->is_under_run || guard.follows_custody)
        module_load_libdw();
    if (guard_is_checking(KIND_LEAK))
        leak_schedule();
    unchecked_note_start();
    pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}

struct route guard_make_route(const cl_icd_dispatch *front, const cl_icd_dispatch *driver,
                              bool is_vendor)
{
    const struct settings *settings = settings_get();
    struct session *session = session_get();
    if (session)
        session->has_calls = true;
    bool is_tracing = settings->trace || settings->timeline_path || settings->profile;
    bool has_kernel_work =
        is_vendor && (settings->checks & KINDS_OF_KERNELS || settings->slice_ns ||
                      settings->compare || settings->capture_path);
    bool has_host_work = settings->checks & KINDS_OF_GUARD || settings->sync;
    if (is_vendor)
        driver_connect(driver);
    return (struct route){front, driver, is_vendor,
                          .is_idle = !is_tracing && !has_kernel_work && !has_host_work};
}

/* Neither of these is the current call further down, or a call of the guard's own. So it comes from
 * a signal handler or a native kernel, and goes past the guard. */
static void note_nested_call(enum api_id id)
{
    if (id == API_clSetUserEventStatus && !call_is(current_call, id))
        guard.may_miss_user_events = true;
    if (id == API_clSetKernelArg && current_call->command && !current_call->command->kernel)
        guard.may_miss_values = true;
}

bool call_begin(struct call *call, const struct route *route, enum api_id id, void *return_address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (route->is_idle)
        return false;
    if (current_call) {
        note_nested_call(id);
        return false;
    }
    pthread_once(&once, start_guard);
    *call = (struct call){.api = &api_calls[id], .route = route, .return_address = return_address};
    if (guard.is_tracing)
        call->began_ns = clock_now_ns();
    call->outer_scope = callsite_swap_scope(&call->scope);
    current_call = call;
    /* These will want their stack, and other threads need not wait while it is unwound. */
    if (call->api->verb == VERB_ENQUEUE || call->api->verb == VERB_CREATE)
        callsite_current();
    guard_lock();
    if (guard.follows_custody)
        custody_begin_call();
    pins_check_stack((uintptr_t)call);
    return true;
}

void call_take_errcode(struct call *call, cl_int **errcode_ret)
{
    if (pointer_check(call, "errcode_ret", *errcode_ret, sizeof(cl_int), _Alignof(cl_int),
                      POINTER_WRITE))
        call->errcode_ret = *errcode_ret;
    *errcode_ret = &call->status;
}

static bool is_slot_empty(struct call *call)
{
    const struct record *first = call->objects[0];
    if (!first || call->api->slot == API_NO_SLOT ||
        call_is(call, API_clGetExtensionFunctionAddressForPlatform))
        return false;
    void *const *table = (void *const *)driver_find_table(call, first->handle);
    return table && !table[call->api->slot / sizeof *table];
}

bool call_descend(struct call *call, bool is_provided)
{
    bool is_vendor = call->route->is_vendor;
    if (call_is_on_track(call) && !call->is_syncing) {
        deadlock_keep_order(call);
        if (call->command && is_vendor)
            fork_check_call(call);
        if (call->command && !call->is_refused)
            command_admit(call);
    }
    if (call->is_refused)
        return false;
    if (!is_provided || (is_vendor && is_slot_empty(call))) {
        call->status = CL_INVALID_OPERATION;
        call->reason = "the driver, or its loader, does not have this function";
        return false;
    }
    if (guard.follows_custody && !call->is_syncing)
        custody_prepare_descent(call);
    if (is_vendor) {
        recorder_note_descent(call);
        watchdog_note_descent(call);
        waits_note_descent(call);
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
    if (call->route->is_vendor) {
        waits_note_ascent(call);
        recorder_note_ascent(call);
    }
    if (!call->command || call->is_syncing)
        return;
    command_submit(call);
    if (call->route->is_vendor && call->command->number)
        recorder_note_command(call->command);
}

/* The program has not waited, so the command stays pending and findings are as without --sync. */
static void finish_at_once(struct call *call, struct guarded_command *command)
{
    call->is_syncing = call->has_waited = true;
    if (call_descend(call, true)) {
        call->status = call->route->driver->clFinish(command->queue->object.handle);
        call_ascend(call);
    }
    if (command->recorder_slot)
        recorder_note_finish(command);
}

static void close_command(struct call *call)
{
    struct guarded_command *command = call->command;
    if (guard.follows_custody)
        custody_close_command(call);
    if (command->number && command->event && *command->event) {
        if (guard_times_commands())
            timing_watch(call, command);
        if (call_is_watched(call))
            watchdog_watch(call, command);
        if (command->own_event)
            WITHOUT_LOCK(call)
                call->route->driver->clReleaseEvent(command->own_event);
    }
    if (guard.settings->sync && command->number && !command->is_retired &&
        !command->queue->gated_count)
        finish_at_once(call, command);
    if (command->number)
        backlog_trim(call, command->queue);
    call->command = NULL;
    command_drop(command);
}

void call_end(struct call *call)
{
    list_remove(&call->waiter.link);
    if (call->command)
        close_command(call);
    if (call->reading)
        build_close(call);
    if (call->callback)
        callback_close(call);
    if (call->listener_ticket)
        listener_close(call);
    if (guard.is_tracing)
        trace_note_call(call);
    if (call->status != CL_SUCCESS && !call->is_refused && call_is_explained())
        explain_failure(call);
    unchecked_note_call(call);
    if (guard.follows_custody)
        custody_end_call(call);
    /* The command has run. A code that speaks of memory would have PyOpenCL enqueue it again. */
    if (call->is_syncing && call->status != CL_SUCCESS)
        call->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    for (unsigned i = 0; i < call->api->parameter_count; i++)
        record_drop(call->objects[i]);
    record_drop(call->created);
    record_drop(call->argument);
    resource_drop_later(call->launch);
    guard_unlock();
    if (call->errcode_ret)
        *call->errcode_ret = call->status;
    current_call = NULL;
    callsite_swap_scope(call->outer_scope);
}
