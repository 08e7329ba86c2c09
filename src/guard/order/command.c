#include "guard/order/command.h"

#include <stdio.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "guard/host/transfer.h"
#include "guard/objects/svm.h"
#include "guard/order/access.h"
#include "guard/order/ancestry.h"
#include "guard/order/backlog.h"
#include "guard/order/deadlock.h"

static uint64_t latest_number;

/* Gated commands that may have lost their last gate, in the order that they did; held. */
static ARRAY(struct guarded_command *) candidates;

void queue_note_flush(struct guarded_queue *queue)
{
    queue->flushed_through = latest_number;
}

struct guarded_command *command_hold(struct guarded_command *command)
{
    command->holds++;
    return command;
}

/* Dropping an awaited command does not recurse far: one that is not retired is also held by its
 * queue, and one that is retired has let go of its own. */
static void let_go(struct guarded_command *command, bool has_finished)
{
    transfer_unpin_all(&command->pins, has_finished);
    access_forget_all(command);
    if (command->known.items)
        ARRAY_FREE(&command->known);
    ARRAY_FOR_EACH(earlier, &command->waits)
        command_drop(*earlier);
    if (command->waits.items)
        ARRAY_FREE(&command->waits);
}

void command_drop(struct guarded_command *command)
{
    if (!command || --command->holds)
        return;
    let_go(command, false);
    record_drop((struct record *)command->queue);
    record_drop((struct record *)command->kernel);
    free(command);
}

const char *command_name(const struct guarded_command *command, char name[COMMAND_NAME_BYTES])
{
    if (!command->kernel)
        return command->is_user_event ? "a user event" : command->api->name;
    snprintf(name, COMMAND_NAME_BYTES, "kernel '%.80s'", kernel_name_of(command->kernel));
    return name;
}

static struct guarded_command *create_command(const struct call *call, struct guarded_queue *queue)
{
    struct guarded_command *command = alloc_resize(NULL, 1, sizeof *command);
    if (!command)
        return NULL;
    *command = (struct guarded_command){.holds = 1,
                                        .api = call->api,
                                        .queue = queue ? record_hold(&queue->object) : NULL,
                                        .horizon = latest_number};
    return command;
}

static void add_wait(struct guarded_command *command, struct guarded_command *earlier)
{
    if (earlier)
        earlier->may_outlast_call = false;
    if (earlier && !earlier->is_retired && ARRAY_PUSH(&command->waits, earlier))
        command_hold(earlier);
    else if (!earlier || !earlier->is_retired)
        guard.may_miss_order = true;
    else if (earlier->has_failed)
        command->has_failed = true;
}

static struct guarded_command *open_command(struct call *call, struct guarded_queue *queue,
                                            size_t wait_count, const cl_event *waits)
{
    struct guarded_command *command = call->command = create_command(call, queue);
    if (!command) {
        call->is_untracked = guard.may_miss_order = guard.may_miss_objects = true;
        return NULL;
    }
    for (size_t i = 0; waits && i < wait_count; i++) {
        const struct record *event = record_find(waits[i]);
        bool is_known = event && event->type == OBJECT_EVENT;
        add_wait(command, is_known ? ((const struct guarded_event *)event)->command : NULL);
    }
    return command;
}

void command_open(struct call *call, size_t wait_count, const cl_event *waits, cl_event **event,
                  bool is_blocking)
{
    struct guarded_queue *queue = (struct guarded_queue *)call->objects[0];
    struct guarded_command *command = open_command(call, queue, wait_count, waits);
    if (!command)
        return;
    command->site = callsite_current();
    command->is_blocking = is_blocking;
    command->may_outlast_call = is_blocking && call_has(call, PARAM_blocking_write);
    command->follows_all = !queue->is_out_of_order;
    if (queue->barrier)
        add_wait(command, queue->barrier);
    if (event && !*event && !call_is(call, API_clEnqueueMarker) &&
        (call_is_watched(call) || guard_times_commands() ||
         (!is_blocking && call_may_end_at_once(call))))
        *event = &command->own_event;
    command->event = event ? *event : NULL;
}

void command_open_wait(struct call *call, struct guarded_queue *queue, size_t count,
                       const cl_event *events)
{
    struct guarded_command *command = open_command(call, queue, count, events);
    if (command) {
        command->is_wait = command->is_blocking = true;
        command->follows_all = queue;
    }
}

void command_make_marker(struct call *call)
{
    if (!call_value(call, PARAM_num_events_in_wait_list) && !call_value(call, PARAM_num_events))
        call->command->follows_all = true;
}

void command_make_barrier(struct call *call)
{
    command_make_marker(call);
    call->command->is_barrier = true;
}

static struct guarded_command *oldest_gated(const struct guarded_queue *queue)
{
    return LIST_FIRST(&queue->gated, struct guarded_command, in_state);
}

struct guarded_command *command_find_gate(const struct guarded_command *command)
{
    struct guarded_command *gate = NULL;
    ARRAY_FOR_EACH(earlier, &command->waits) {
        /* The driver ends such a command without waiting for the rest. */
        if ((*earlier)->has_failed)
            return NULL;
        if (!gate && (*earlier)->is_gated)
            gate = *earlier;
    }
    if (gate || command->has_failed || !command->follows_all)
        return command->has_failed ? NULL : gate;
    gate = oldest_gated(command->queue);
    return gate && gate->number <= command->horizon ? gate : NULL;
}

void command_admit(struct call *call)
{
    struct guarded_command *command = call->command;
    if (!command->is_blocking)
        return;
    if (command->queue)
        queue_note_flush(command->queue);
    ARRAY_FOR_EACH(earlier, &command->waits)
        if ((*earlier)->queue)
            queue_note_flush((*earlier)->queue);
    if (guard_is_checking(KIND_DEADLOCK) && command_find_gate(command))
        deadlock_wait(call);
}

static void reconsider(struct guarded_command *command)
{
    if (ARRAY_PUSH(&candidates, command))
        command_hold(command);
    else
        command_lose_sight();
}

/* Call let_candidates_run() afterwards. */
static void open_gate(struct guarded_command *gate)
{
    gate->is_gated = false;
    ARRAY_FOR_EACH(held, &gate->held_back) {
        struct guarded_command *later = *held;
        later->has_failed |= gate->has_failed && later->is_gated;
        if ((!--later->gate_count || later->has_failed) && later->is_gated)
            reconsider(later);
        command_drop(later);
    }
    ARRAY_FREE(&gate->held_back);
    if (!gate->queue)
        return;
    bool was_oldest = oldest_gated(gate->queue) == gate;
    list_remove(&gate->in_state);
    if (--gate->queue->gated_count && was_oldest)
        reconsider(oldest_gated(gate->queue));
}

static void retire(struct guarded_command *command, bool has_finished)
{
    command->is_retired = true;
    let_go(command, has_finished);
    if (command->is_wait ? command->follows_all : !command->may_outlast_call)
        command->queue->awaited_through = MAX(command->queue->awaited_through,
                                              command->number ? command->number : command->horizon);
    if (!command->number)
        return;
    if (command->is_gated)
        open_gate(command);
    else
        backlog_remove(command);
    list_remove(&command->in_queue);
    if (command->queue->barrier == command)
        command->queue->barrier = NULL;
    if (command->recorder_slot)
        upcalls.note_retirement(command);
    command_drop(command);
}

static void let_run(struct guarded_command *command)
{
    backlog_add(command);
    if (command->accesses)
        access_activate_all(command);
}

static void let_candidates_run(void)
{
    if (!candidates.count)
        return;
    for (size_t i = 0; i < candidates.count; i++) {
        struct guarded_command *command = candidates.items[i];
        bool is_next = !command->follows_all || oldest_gated(command->queue) == command;
        if (command->is_gated && command->has_failed) {
            retire(command, false);
        } else if (command->is_gated && !command->gate_count && is_next) {
            open_gate(command);
            let_run(command);
        }
        command_drop(command); // NOLINT(clang-analyzer-unix.Malloc): `candidates` holds it too
    }
    ARRAY_FREE(&candidates);
}

void command_retire_all(struct walk *walk, bool has_finished)
{
    for (const struct guarded_command *step = walk->first; step; step = step->next_to_visit)
        walk_add_awaited(walk, step);
    for (struct guarded_command *command = walk->first, *next; command; command = next) {
        next = command->next_to_visit;
        retire(command, has_finished);
    }
    let_candidates_run();
}

void command_observe_start(struct guarded_command *command)
{
    if (command->is_retired || command->is_user_event)
        return;
    struct walk walk = walk_begin();
    walk_add_awaited(&walk, command);
    command_retire_all(&walk, true);
}

void command_observe(struct guarded_command *command)
{
    if (!command)
        return;
    command_observe_start(command);
    if (!command->is_retired && !command->is_user_event)
        retire(command, true);
    let_candidates_run();
}

static bool uses_context_or_program(const struct guarded_command *command, const void *object)
{
    return command->queue->object.context == object ||
           (command->kernel && command->kernel->object.parent == object);
}

void command_observe_users(struct record *object)
{
    if (object->type != OBJECT_MEM) {
        backlog_retire_if(uses_context_or_program, object);
        return;
    }
    struct walk walk = walk_begin();
    LIST_FOR_EACH(use, &((struct guarded_mem *)object)->uses, struct use, of_mem)
        if (use->command->number)
            walk_add(&walk, use->command);
    command_retire_all(&walk, false);
}

static bool uses_svm(const struct guarded_command *command, const void *block)
{
    const struct guarded_svm *svm = block;
    for (const struct pin *pin = command->pins; pin; pin = pin->next_of_command)
        if (pin->box.offset - svm->start < svm->size_bytes)
            return true;
    return false;
}

void command_observe_svm_users(const void *pointer)
{
    const struct guarded_svm *block = svm_find_freed((uintptr_t)pointer);
    if (block)
        backlog_retire_if(uses_svm, block);
}

void command_lose_sight(void)
{
    guard.may_miss_order = true;
}

static void hold_back(struct guarded_command *command)
{
    list_insert(&command->queue->gated, &command->in_state);
    command->queue->gated_count++;
    ARRAY_FOR_EACH(earlier, &command->waits)
        if ((*earlier)->is_gated && ARRAY_PUSH(&(*earlier)->held_back, command))
            command_hold(command)->gate_count++;
        else if ((*earlier)->is_gated)
            command_lose_sight();
}

static void enter_queue(struct guarded_command *command)
{
    struct guarded_queue *queue = command->queue;
    /* Later commands wait only for the latest barrier, so it must stand for one that another thread
     * has enqueued meanwhile. */
    if (command->is_barrier && queue->barrier && queue->barrier->number > command->horizon)
        add_wait(command, queue->barrier);
    command->is_gated = !command->is_blocking && command_find_gate(command);
    command->number = ++latest_number;
    list_insert(&queue->commands, &command_hold(command)->in_queue);
    if (command->is_barrier && queue->is_out_of_order)
        queue->barrier = command;
    if (command->is_gated)
        hold_back(command);
    else
        let_run(command);
}

static void note_event(struct call *call, struct guarded_command *command)
{
    struct guarded_event *event =
        (struct guarded_event *)record_create(call, OBJECT_EVENT, *command->event);
    if (!event)
        return;
    event->command = command_hold(command);
    event->object.resource = resource_hold(call->launch);
    command->submitted_ns = clock_now_ns();
    record_drop(&event->object);
}

void command_submit(struct call *call)
{
    struct guarded_command *command = call->command;
    if (call->status == CL_SUCCESS && !command->is_wait) {
        enter_queue(command);
        if (command->event && command->event != &command->own_event)
            note_event(call, command);
    }
    /* These errors are those of an earlier command, so the wait itself took place. */
    bool has_waited = call->status == CL_SUCCESS || call->status == CL_OUT_OF_RESOURCES ||
                      call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
                      call_is(call, API_clFinish);
    call->has_waited = command->is_blocking && has_waited;
    if (call->has_waited)
        command_observe(command);
}

void command_create_user_event(struct call *call, struct guarded_event *event)
{
    struct guarded_command *command = event->command = create_command(call, NULL);
    if (!command) {
        guard.may_miss_order = true;
        return;
    }
    command->site = event->object.created;
    command->is_user_event = command->is_gated = true;
    guard.unset_user_events++;
}

void command_set_user_event(struct guarded_command *user, cl_int status)
{
    if (!user || !user->is_user_event || user->is_retired || status > CL_COMPLETE)
        return;
    guard.unset_user_events--;
    user->is_retired = true;
    user->has_failed = status < 0;
    open_gate(user);
    let_candidates_run();
    guard_wake();
}

void command_drop_of_event(struct guarded_command *command)
{
    command_set_user_event(command, CL_INVALID_EVENT);
    command_drop(command);
}
