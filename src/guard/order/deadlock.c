/* A wait is refused only on proof that it cannot end: its user event was released unset, or nothing
 * is left in the process that could run. Where a signal's handler could, it is only warned of. */
#include "guard/order/deadlock.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "guard/draft.h"
#include "guard/order/threads.h"

enum {
    LOOK_INTERVAL_NS = 100000000,
    LOOKS_FOR_PROOF = 3,
    LOOKS_FOR_WARNING = 50, /* long enough for most timers and child processes */
    MOST_STEPS_SHOWN = 12,
};

/* A call has taken its place in the driver once it sleeps there, or has run for far longer than
 * that takes. The looks are limited, since it may itself need what the looking thread holds. */
enum { SETTLING_CPU_NS = 1000000, SETTLING_LOOK_NS = 100000, SETTLING_LOOKS = 5000 };

/* Calls that are held back, or were and have not returned yet. */
static struct link waiters = LIST_EMPTY(waiters);
static uint64_t verdict_count;

static bool is_stuck_in_guard(pid_t thread)
{
    LIST_FOR_EACH(call, &waiters, struct call, waiter.link)
        if (call->waiter.thread == thread)
            return call->waiter.is_held && command_find_gate(call->command);
    return false;
}

/* The user event at the end of the chain of waits. */
static const struct guarded_command *find_user_event(const struct guarded_command *command)
{
    while (command && !command->is_user_event)
        command = command_find_gate(command);
    return command;
}

static void describe_chain(struct draft *draft, const struct guarded_command *wait)
{
    char name[COMMAND_NAME_BYTES];
    const struct guarded_command *step = wait, *last_command = NULL;
    size_t count = 0;
    draft_add(draft, "%s", wait->api->name);
    while ((step = command_find_gate(step)) && !step->is_user_event) {
        if (++count <= MOST_STEPS_SHOWN)
            draft_add(draft, "%s waits for %s", count > 1 ? ",\nwhich" : "",
                      command_name(step, name));
        if (count == 1)
            draft_relate(draft, step->site, "%s enqueued", command_name(step, name));
        last_command = step;
    }
    if (count > MOST_STEPS_SHOWN)
        draft_add(draft, ",\nand so on through %zu more commands", count - MOST_STEPS_SHOWN);
    if (count > 1)
        draft_relate(draft, last_command->site, "%s enqueued", command_name(last_command, name));
    draft_add(draft, "%s waits for a user event", count ? ",\nwhich" : "");
}

static struct draft *describe_wait(const struct call *call, enum severity severity)
{
    const struct guarded_command *event = find_user_event(call->command);
    struct draft *draft =
        draft_open(KIND_DEADLOCK, severity, callsite_current(), "%s %s wait for ever",
                   call->api->name, severity == SEVERITY_ERROR ? "would" : "may");
    describe_chain(draft, call->command);
    draft_add(draft, event && event->is_abandoned ? " that was released without being set"
                                                  : " that no thread can set: each is waiting too");
    draft_hint(draft, "call clSetUserEventStatus before the blocking call, or from another thread");
    draft_relate(draft, event ? event->site : NULL, "user event created");
    return draft;
}

static void refuse_wait(struct call *call)
{
    describe_wait(call, SEVERITY_ERROR);
    call_refuse(call, call_is(call, API_clFinish) ? CL_OUT_OF_RESOURCES
                                                  : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    verdict_count++;
}

/* Whether the wait needs no more watching. */
static bool judge_wait(struct call *call, unsigned quiet_looks)
{
    if (guard.may_miss_user_events)
        return true;
    const struct guarded_command *event = find_user_event(call->command);
    /* A command on the way has failed, so the driver will end the rest. */
    if (!event)
        return true;
    bool is_abandoned = event->is_abandoned;
    if (!is_abandoned && (call->waiter.is_in_the_way || quiet_looks < LOOKS_FOR_PROOF))
        return call->waiter.is_in_the_way;
    int handled = is_abandoned ? 0 : threads_find_handled_signal();
    if (!handled && !guard.may_miss_objects) {
        refuse_wait(call);
        return true;
    }
    if (quiet_looks < LOOKS_FOR_WARNING)
        return call->waiter.is_in_the_way;
    struct draft *draft = describe_wait(call, SEVERITY_WARNING);
    if (handled)
        draft_add(draft,
                  "\nthe call goes on, since the handler of signal %d (%s) might change that",
                  handled, strsignal(handled));
    else
        draft_add(draft, "\nthe call goes on, since an extension might change that");
    return true;
}

/* The driver would flush as it began to wait, and earlier commands' callbacks may depend on that.
 */
static void flush_awaited(struct call *call)
{
    const struct guarded_command *wait = call->command;
    for (size_t i = 0; i <= wait->waits.count; i++) {
        const struct guarded_queue *queue = i ? wait->waits.items[i - 1]->queue : wait->queue;
        if (!queue || queue->object.is_dead)
            continue;
        WITHOUT_LOCK(call)
            call->route->driver->clFlush(queue->object.handle);
    }
}

/* A number that stays the same for as long as nothing in the process can move, or 0. */
static uint64_t find_stillness(void)
{
    if (!list_is_empty(&guard.calls_in_driver) || upcalls.may_callback_run())
        return 0;
    uint64_t switches = threads_count_idle_switches(is_stuck_in_guard);
    return switches ? switches + (verdict_count << 32) : 0;
}

void deadlock_wait(struct call *call)
{
    call->waiter = (struct held_wait){.thread = gettid(), .is_held = true};
    list_insert(&waiters, &call->waiter.link);
    flush_awaited(call);
    uint64_t before = 0;
    unsigned quiet_looks = 0;
    while (command_find_gate(call->command) && !judge_wait(call, quiet_looks)) {
        if (guard_sleep(LOOK_INTERVAL_NS)) {
            quiet_looks = 0;
            continue;
        }
        uint64_t now = find_stillness();
        quiet_looks = now && now == before ? quiet_looks + 1 : now != 0;
        before = now;
    }
    call->waiter.is_held = false;
    pthread_getcpuclockid(pthread_self(), &call->waiter.clock);
    call->waiter.let_go_at_ns = clock_read_ns(call->waiter.clock);
}

static bool names_handle(const struct call *call, const void *handle)
{
    for (unsigned i = 0; i < call->api->parameter_count; i++)
        if (call->objects[i] && call->objects[i]->handle == handle)
            return true;
    bool is_wait = call->command->is_wait;
    const cl_event *events =
        (const cl_event *)call_value(call, is_wait ? PARAM_event_list : PARAM_event_wait_list);
    size_t count =
        (cl_uint)call_value(call, is_wait ? PARAM_num_events : PARAM_num_events_in_wait_list);
    for (size_t i = 0; events && i < count; i++)
        if (events[i] == handle)
            return true;
    return false;
}

/* A waiter that `call` would overtake: with a command on its queue, or by releasing its object. */
static struct call *find_overtaken(const struct call *call)
{
    const struct guarded_command *command = call->command;
    const struct record *first = call->objects[0];
    bool is_last_release = first && !first->references && call->api->verb == VERB_RELEASE;
    LIST_FOR_EACH(earlier, &waiters, struct call, waiter.link) {
        bool is_affected = command ? !command->is_wait && command->queue == earlier->command->queue
                                   : is_last_release && names_handle(earlier, first->handle);
        if (is_affected && !earlier->waiter.is_settled && earlier->waiter.thread != gettid())
            return earlier;
    }
    return NULL;
}

static bool has_settled(const struct held_wait *waiter)
{
    return !waiter->is_held &&
           (clock_read_ns(waiter->clock) - waiter->let_go_at_ns > SETTLING_CPU_NS ||
            threads_is_asleep(waiter->thread));
}

static void hurry(struct held_wait *waiter)
{
    if (has_settled(waiter)) {
        waiter->is_settled = true;
        return;
    }
    if (!waiter->is_in_the_way)
        guard_wake();
    waiter->is_in_the_way = true;
    guard_sleep(SETTLING_LOOK_NS);
}

void deadlock_keep_order(const struct call *call)
{
    if (list_is_empty(&waiters))
        return;
    struct call *earlier;
    for (unsigned looks = 0; looks < SETTLING_LOOKS && (earlier = find_overtaken(call)); looks++)
        hurry(&earlier->waiter);
}

void deadlock_forget(void)
{
    list_init(&waiters);
}
