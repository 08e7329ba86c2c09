#include "guard/call.h"

struct guard guard = {.calls_in_driver = LIST_EMPTY(guard.calls_in_driver)};
_Thread_local struct call *current_call;
_Thread_local unsigned callback_depth;

void call_leave(struct call *call)
{
    if (call)
        list_insert(&guard.calls_in_driver, &call->in_driver);
    guard_unlock();
    if (!call)
        return;
    call->is_unlocked = true;
    if (call->route->is_vendor && guard.hooks)
        call->was_in_driver = guard.hooks->set_in_driver(true);
}

void call_resume(struct call *call)
{
    if (!call) {
        guard_lock();
        return;
    }
    if (call->route->is_vendor && guard.hooks)
        guard.hooks->set_in_driver(call->was_in_driver);
    call->is_unlocked = false;
    guard_lock();
    list_remove(&call->in_driver);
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

struct interruption call_begin_own(void)
{
    static struct call endless;
    struct interruption interruption = call_interrupt();
    current_call = &endless;
    return interruption;
}

void call_refuse(struct call *call, cl_int status)
{
    call->is_refused = true;
    call->status = status;
}
