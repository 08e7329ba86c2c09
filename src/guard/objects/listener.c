#include "guard/objects/listener.h"

#include "base/alloc.h"

struct subscription {
    struct subscription *next; /* of the same owner */
    void *ticket;
    struct listener listener;
    bool is_held;    /* by its call, or by an owner */
    bool is_awaited; /* of a build that must still call back */
    bool was_called;
};

static struct map by_ticket;
static uintptr_t latest_ticket;
static size_t awaited_count;

static void stop_awaiting(struct subscription *subscription)
{
    awaited_count -= subscription->is_awaited;
    subscription->is_awaited = false;
}

static void destroy_if_unused(struct subscription *subscription)
{
    if (subscription->is_held || subscription->is_awaited)
        return;
    map_remove(&by_ticket, subscription->ticket);
    free(subscription);
}

static void let_go(struct subscription *subscription)
{
    subscription->is_held = false;
    destroy_if_unused(subscription);
}

bool listener_open(struct call *call, struct listener listener, void **ticket)
{
    struct subscription *subscription = alloc_zeroed(sizeof *subscription);
    void *next_ticket = (void *)++latest_ticket;
    if (!subscription || !map_put(&by_ticket, next_ticket, subscription)) {
        free(subscription);
        call_refuse(call, CL_OUT_OF_HOST_MEMORY);
        return false;
    }
    *subscription = (struct subscription){.ticket = next_ticket,
                                          .listener = listener,
                                          .is_held = true,
                                          .is_awaited = call_has(call, PARAM_options)};
    awaited_count += subscription->is_awaited;
    *ticket = call->listener_ticket = next_ticket;
    return true;
}

/* A program may be built over and over. */
static void forget_earlier_builds(struct record *program)
{
    for (struct subscription **place = &program->subscriptions, *earlier; (earlier = *place);)
        if (earlier->was_called) {
            *place = earlier->next;
            let_go(earlier);
        } else {
            place = &earlier->next;
        }
}

void listener_close(struct call *call)
{
    struct subscription *subscription = map_get(&by_ticket, call->listener_ticket);
    struct record *owner = call->created ? call->created : call_object(call, PARAM_program);
    /* Drivers differ on whether a failed build calls back, and on when. */
    bool has_run = call->status == CL_SUCCESS || call->status == CL_BUILD_PROGRAM_FAILURE ||
                   call->status == CL_COMPILE_PROGRAM_FAILURE ||
                   call->status == CL_LINK_PROGRAM_FAILURE;
    if (call->status != CL_SUCCESS)
        stop_awaiting(subscription);
    if (has_run && owner) {
        forget_earlier_builds(owner);
        subscription->next = owner->subscriptions;
        owner->subscriptions = subscription;
    } else if (!has_run || subscription->was_called) {
        let_go(subscription);
    } else {
        subscription->is_held = false; /* until it is called */
    }
}

struct listener listener_take_call(void *ticket)
{
    struct subscription *subscription = map_get(&by_ticket, ticket);
    if (!subscription)
        return (struct listener){0};
    struct listener listener = subscription->listener;
    subscription->was_called = true;
    stop_awaiting(subscription);
    destroy_if_unused(subscription);
    return listener;
}

struct listener listener_of_context(const struct record *context)
{
    return context->subscriptions ? context->subscriptions->listener : (struct listener){0};
}

void listener_forget_all(struct record *owner)
{
    for (struct subscription *subscription; (subscription = owner->subscriptions);) {
        owner->subscriptions = subscription->next;
        let_go(subscription);
    }
}

bool listener_awaits_build(void)
{
    return awaited_count;
}
