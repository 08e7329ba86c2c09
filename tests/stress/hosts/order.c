/* Queues, and the order of commands. Where two commands conflict, as little as will do orders them:
 * a queue, a barrier, a chain of events, or any way in which the host can learn of an end. */
#include <unistd.h>

#include "host.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_COMMAND(each, set)                                                                \
    for (struct command *each = actor->commands; each < actor->commands + COMMANDS; each++)        \
        if ((set) & bit_of(each))
/* NOLINTEND(bugprone-macro-parentheses) */

static command_set bit_of(const struct command *command)
{
    return (command_set)1 << (command - actor->commands);
}

struct queue queue_create(void)
{
    struct queue queue = {.is_in_order = !one_in(3)};
    cl_queue_properties flags = (queue.is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) |
                                (one_in(3) ? CL_QUEUE_PROFILING_ENABLE : 0);
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};
    cl_int err = CL_SUCCESS;
    queue.handle = one_in(2) ? clCreateCommandQueue(program.context, device, flags, &err)
                             : clCreateCommandQueueWithProperties(program.context, device,
                                                                  flags ? list : NULL, &err);
    CL(err);
    CL(clGetCommandQueueInfo(queue.handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    observe(&flags, sizeof flags);
    return queue;
}

/* The commands of a released queue still run. */
void queue_replace(void)
{
    struct queue *queue = &actor->queues[SHARED_QUEUES + below(QUEUES - SHARED_QUEUES)];
    FOR_EACH_COMMAND(command, actor->pending)
        if (command->queue == queue) {
            command_event(command);
            command->queue = NULL;
        }
    gates_let_go();
    CL(clReleaseCommandQueue(queue->handle));
    *queue = queue_create();
}

/* The specification allows no concurrent use of two objects that overlap, whichever bytes it is. */
bool accesses_conflict(struct access first, struct access second)
{
    if (!first.object || !second.object || !(first.writes || second.writes))
        return false;
    if (first.object == second.object && !has_own_memory)
        return first.start < second.end && second.start < first.end;
    return (uintptr_t)first.object_start < (uintptr_t)second.object_end &&
           (uintptr_t)second.object_start < (uintptr_t)first.object_end;
}

static command_set conflicts_of(struct access access)
{
    command_set set = 0;
    FOR_EACH_COMMAND(command, actor->pending)
        if (accesses_conflict(access, command->accesses[0]) ||
            accesses_conflict(access, command->accesses[1]))
            set |= bit_of(command);
    return set;
}

static command_set earlier_than(command_set set)
{
    command_set earlier = 0;
    FOR_EACH_COMMAND(command, set)
        earlier |= command->earlier;
    return earlier;
}

static command_set commands_on(const struct queue *queue, bool only_barriers)
{
    command_set set = 0;
    FOR_EACH_COMMAND(command, actor->pending)
        if (command->queue == queue && (command->is_barrier || !only_barriers))
            set |= bit_of(command);
    return set;
}

static void note_finished(command_set set)
{
    set |= earlier_than(set);
    FOR_EACH_COMMAND(command, set)
        if (command->event)
            CL(clReleaseEvent(command->event));
    actor->pending &= ~set;
    FOR_EACH_COMMAND(command, actor->pending)
        command->earlier &= ~set;
}

cl_event command_event(struct command *command)
{
    if (!command->queue)
        return command->event;
    if (!command->event)
        CL(clEnqueueMarkerWithWaitList(command->queue->handle, 0, NULL, &command->event));
    CL(clFlush(command->queue->handle));
    return command->event;
}

struct command *command_pick(void)
{
    if (!actor->pending)
        return NULL;
    size_t slot = below(COMMANDS);
    while (!(actor->pending >> slot & 1))
        slot = (slot + 1) % COMMANDS;
    return &actor->commands[slot];
}

static void await_by_polling(cl_event event)
{
    for (cl_int status = CL_QUEUED;; usleep(50)) {
        CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        REQUIRE(status >= CL_COMPLETE);
        if (status == CL_COMPLETE)
            return;
    }
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event;
    CL(status);
    sem_post(semaphore);
}

static void await_by_callback(cl_event event)
{
    sem_t done;
    sem_init(&done, 0, 0);
    CL(clSetEventCallback(event, CL_COMPLETE, post, &done));
    await_post(&done);
    sem_destroy(&done);
}

void command_await(struct command *command)
{
    gates_let_go();
    size_t way = below(5);
    if (way == 0 && command->queue) {
        CL(clFinish(command->queue->handle));
        note_finished(commands_on(command->queue, false));
        return;
    }
    cl_event event = command_event(command);
    if (way == 1)
        await_by_polling(event);
    else if (way == 2)
        await_by_callback(event);
    else
        CL(clWaitForEvents(1, &event));
    note_finished(bit_of(command));
}

void commands_await_conflicts(struct access access)
{
    command_set set = conflicts_of(access);
    set &= ~earlier_than(set);
    FOR_EACH_COMMAND(command, set & actor->pending)
        command_await(command);
}

void commands_await_any(void)
{
    struct command *command = command_pick();
    if (command)
        command_await(command);
}

struct command *command_begin(struct access first, struct access second, bool may_block)
{
    maps_close_conflicts(first);
    maps_close_conflicts(second);
    if (!~actor->pending)
        commands_await_any();
    if (one_in(12))
        commands_await_conflicts(first);

    struct command *command = &actor->commands[__builtin_ctzll(~actor->pending)];
    struct queue *queue = &actor->queues[below(QUEUES)];
    *command = (struct command){.queue = queue, .accesses = {first, second}};
    command->wants_event = !one_in(3);
    command->blocks = may_block && one_in(5);
    command_set queued = commands_on(queue, !queue->is_in_order);
    command_set needed = conflicts_of(first) | conflicts_of(second);
    command->earlier = queued | needed | earlier_than(queued | needed);
    FOR_EACH_COMMAND(other, needed & ~queued & ~earlier_than(queued | needed)) {
        cl_event event = command->waits[command->wait_count++] = command_event(other);
        CL(clRetainEvent(event));
    }
    if (one_in(10))
        gate_add(command, one_in(2));
    if (command->blocks || (may_block && has_own_memory))
        gates_let_go();
    return command;
}

void command_end(struct command *command)
{
    for (cl_uint i = 0; i < command->wait_count; i++)
        CL(clReleaseEvent(command->waits[i]));
    if (command->event && one_in(4)) {
        cl_command_type type = 0;
        CL(clGetEventInfo(command->event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
        observe(&type, sizeof type);
        CL(clReleaseEvent(command->event));
        command->event = NULL;
    }
    actor->pending |= bit_of(command);
    if (command->blocks)
        note_finished(bit_of(command));
}

/* More commands than the guard might care to follow. */
void commands_add_thousands(void)
{
    cl_command_queue queue = actor->queues[SHARED_QUEUES].handle;
    for (size_t i = 0; i < 2500 && actor->queues[SHARED_QUEUES].is_in_order; i++)
        CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
}

void commands_add_marker(void)
{
    struct command *command = command_begin((struct access){0}, (struct access){0}, false);
    if (!command->wait_count) {
        command_set queued = commands_on(command->queue, false);
        command->earlier |= queued | earlier_than(queued);
    }
    command->is_barrier = one_in(2);
    if (command->is_barrier)
        CL(clEnqueueBarrierWithWaitList(command->queue->handle, LINKS(command)));
    else
        CL(clEnqueueMarkerWithWaitList(command->queue->handle, LINKS(command)));
    command_end(command);
}
