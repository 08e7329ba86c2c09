#include "runtime/queue/schedule.h"

#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "cpu/compilation.h"

static atomic_bool has_forked;

static void note_fork(void)
{
    has_forked = true;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

void schedule_resume(void)
{
    if (has_forked && atomic_exchange(&has_forked, false)) {
        compilations_help();
        pool_lock();
        pool_unlock();
    }
}

/* ---- Progress ---- */

void schedule_advance_event(struct event *event, cl_int status)
{
    if (event->is_profiled && status >= CL_COMPLETE)
        event->reached_ns[status] = clock_now_ns();
    atomic_store_explicit(&event->status, status, memory_order_release);
    LIST_FOR_EACH(notice, &event->notices, struct notice, link) {
        if (notice->status < status)
            continue;
        if (status < 0)
            notice->status = status;
        list_remove(&notice->link);
        notifier_post(notice);
    }
}

static void remove_obstacle(void *data)
{
    struct command *command = data;
    if (--command->obstacle_count)
        return;
    schedule_advance_event(&command->event, CL_SUBMITTED);
    pool_submit(&command->job);
}

/* A cancelled command still takes its turn, doing nothing, so that those after it keep their
 * order. */
static void heed(const struct dependency *dependency, cl_int status)
{
    if (status < 0 && !dependency->only_orders)
        dependency->command->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

void schedule_end_event(struct event *event, cl_int status)
{
    schedule_advance_event(event, status);
    LIST_FOR_EACH(dependency, &event->dependents, struct dependency, link) {
        list_remove(&dependency->link);
        heed(dependency, status);
        remove_obstacle(dependency->command);
    }
}

void schedule_retire(struct command *command, const char *failure)
{
    struct queue *queue = command->event.queue;
    if (failure && !queue->failed_number) {
        queue->failed_number = command->event.number;
        (void)snprintf(queue->failure, sizeof queue->failure, "%s", failure);
    }
    if (queue->barrier == command)
        queue->barrier = NULL;
    bool was_oldest = LIST_FIRST(&queue->unfinished, struct command, link) == command;
    list_remove(&command->link);
    schedule_end_event(&command->event, command->outcome);
    struct command *oldest = LIST_FIRST(&queue->unfinished, struct command, link);
    if (was_oldest && oldest && oldest->follows_all)
        remove_obstacle(oldest);
}

/* ---- Waiting ---- */

struct wait {
    struct goal goal;
    struct queue *queue;       /* NULL for a user event */
    uint64_t number;           /* of the newest command that is waited for */
    const struct event *event; /* NULL to wait for all commands up to that one */
    bool needs_earlier;
    bool has_ended;
};

static bool is_over(const struct wait *wait)
{
    if (wait->event)
        return event_has_ended(wait->event);
    const struct command *oldest = LIST_FIRST(&wait->queue->unfinished, struct command, link);
    return !oldest || oldest->event.number > wait->number;
}

static bool is_over_or_needed(struct goal *goal)
{
    struct wait *wait = (struct wait *)goal;
    wait->has_ended = is_over(wait);
    return wait->has_ended || compilations_need_help();
}

static bool needs(const struct goal *goal, const struct job *job)
{
    const struct wait *wait = (const struct wait *)goal;
    const struct event *event = &command_of(job)->event;
    return event == wait->event ||
           (wait->needs_earlier && event->queue == wait->queue && event->number <= wait->number);
}

static cl_int take_failure(struct queue *queue, uint64_t number, cl_int code)
{
    uint64_t failed_number = queue->failed_number;
    if (!failed_number || failed_number > number)
        return CL_SUCCESS;
    char failure[sizeof queue->failure];
    pool_lock();
    bool is_taken = queue->failed_number == failed_number;
    if (is_taken) {
        queue->failed_number = 0;
        (void)snprintf(failure, sizeof failure, "%s", queue->failure);
    }
    pool_unlock();
    return is_taken ? refuse(code, "a command on this queue failed: %s", failure) : CL_SUCCESS;
}

/* An enqueue must not answer CL_OUT_OF_RESOURCES for an earlier command. PyOpenCL would take that
 * for a full memory and repeat the call, which then succeeds. */
static cl_int conclude_wait(const struct event *event)
{
    const cl_int code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    notifier_settle();
    cl_int err = event->queue ? take_failure(event->queue, event->number, code) : CL_SUCCESS;
    if (!err && event->status < 0)
        return refuse(code, "an event that was waited for ended with the error %d", event->status);
    return err;
}

static void await_and_unlock(struct wait wait)
{
    wait.goal = (struct goal){is_over_or_needed, needs};
    for (pool_wait_and_unlock(&wait.goal); !wait.has_ended; pool_wait_and_unlock(&wait.goal)) {
        compilations_help();
        pool_lock();
    }
}

static void wait_and_unlock(const struct event *event)
{
    bool needs_earlier = event->queue && ((const struct command *)event)->follows_all;
    await_and_unlock((struct wait){.queue = event->queue,
                                   .number = event->number,
                                   .event = event,
                                   .needs_earlier = needs_earlier});
}

cl_int schedule_wait(struct event *event)
{
    /* The lock is taken even if the event has ended. The thread that ended it may still be posting
     * its callbacks, and has done so once the lock is free. */
    pool_lock();
    wait_and_unlock(event);
    return conclude_wait(event);
}

cl_int schedule_finish(struct queue *queue)
{
    pool_lock();
    struct wait wait = {.queue = queue, .number = queue->enqueued_count, .needs_earlier = true};
    await_and_unlock(wait);
    notifier_settle();
    return take_failure(queue, wait.number, CL_OUT_OF_RESOURCES);
}

/* ---- Entering a queue ---- */

static void depend(struct command *command, struct dependency *dependency)
{
    struct event *event = dependency->event;
    dependency->command = command;
    if (event_has_ended(event)) {
        heed(dependency, event->status);
        return;
    }
    list_insert(&event->dependents, &dependency->link);
    command->obstacle_count++;
}

static void enter_queue(struct command *command)
{
    struct queue *queue = command->event.queue;
    command->event.number = ++queue->enqueued_count;
    if (!(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        command->follows_all = true;
    /* All the earlier commands count as one obstacle, which schedule_retire() removes when this
     * command becomes the oldest in its queue. */
    if (command->follows_all) {
        command->obstacle_count += !list_is_empty(&queue->unfinished);
    } else if (queue->barrier) {
        command->on_barrier.event = &queue->barrier->event;
        command->on_barrier.only_orders = true;
        depend(command, &command->on_barrier);
    }
    for (size_t i = 0; i < command->dependency_count; i++)
        depend(command, &command->dependencies[i]);
    if (command->gate && !command->gate->is_open) {
        *command->gate = (struct gate){.on_open = remove_obstacle, .data = command};
        command->obstacle_count++;
    }
    if (command->precedes_all)
        queue->barrier = command;
    list_insert(&queue->unfinished, &command->link);
}

cl_int schedule_command(struct command *command, bool is_blocking)
{
    schedule_advance_event(&command->event, CL_QUEUED);
    pool_lock();
    enter_queue(command);
    if (!command->obstacle_count) {
        schedule_advance_event(&command->event, CL_SUBMITTED);
        if (command->is_brief) {
            pool_run_and_unlock(&command->job);
            return is_blocking ? conclude_wait(&command->event) : CL_SUCCESS;
        }
        pool_submit(&command->job);
    }
    if (!is_blocking) {
        pool_unlock();
        return CL_SUCCESS;
    }
    wait_and_unlock(&command->event);
    return conclude_wait(&command->event);
}
