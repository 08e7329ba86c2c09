#include "runtime/queue/command.h"

#include <stdalign.h>
#include <string.h>

#include "base/settings.h"
#include "runtime/queue/schedule.h"

static const struct action no_action;

/* ---- Stages ---- */

static void start(struct job *job)
{
    struct command *command = command_of(job);
    if (command->outcome)
        return;
    if (command->action->start) {
        unsigned useful = command->action->start(command->payload);
        job->parallelism = MIN(job->parallelism, useful);
    }
    schedule_advance_event(&command->event, CL_RUNNING);
}

static void work(struct job *job)
{
    struct command *command = command_of(job);
    if (command->action->work && !command->outcome)
        command->action->work(command->payload);
}

static void time_out(struct job *job)
{
    struct command *command = command_of(job);
    command->action->time_out(command->payload);
}

static void drop_resources(struct command *command)
{
    if (command->action->discard)
        command->action->discard(command->payload);
    for (size_t i = 0; i < command->use_count; i++)
        object_drop(command->uses[i]);
}

static void finish(struct job *job)
{
    struct command *command = command_of(job);
    const struct action *action = command->action;
    if (action->finish && !command->outcome && !action->finish(command->payload, &command->why)) {
        command->outcome = CL_OUT_OF_RESOURCES;
        context_notify(command->event.context, text_string(&command->why));
    }
    /* Before the event ends, so that a release after a wait frees the object at once. */
    drop_resources(command);
}

static void retire(struct job *job, bool is_lost)
{
    struct command *command = command_of(job);
    if (is_lost) {
        command->outcome = CL_OUT_OF_RESOURCES;
        schedule_retire(command, "it was running when the process forked");
    } else {
        bool has_failed = command->outcome == CL_OUT_OF_RESOURCES;
        schedule_retire(command, has_failed ? text_string(&command->why) : NULL);
    }
}

static void release(struct job *job)
{
    struct command *command = command_of(job);
    text_free(&command->why);
    object_drop(command);
}

static const struct job_stages stages = {start, work, time_out, finish, retire, release};

/* ---- Enqueueing ---- */

/* One block holds the command, its payload, its dependencies and the list of what it uses. */
static struct command *create_command(struct queue *queue, const struct command_request *request,
                                      struct sync sync)
{
    size_t payload_at = ROUND_UP(sizeof(struct command), alignof(max_align_t));
    size_t dependencies_at = payload_at + ROUND_UP(request->payload_bytes, alignof(max_align_t));
    size_t uses_at = dependencies_at + sync.wait_count * sizeof(struct dependency);
    size_t size_bytes = uses_at + request->use_count * sizeof(void *);
    struct command *command = sync.event_out ? object_create(&event_type, size_bytes)
                                             : object_create_hidden(&event_type, size_bytes);
    if (!command)
        return NULL;
    command->event.queue = object_hold(queue);
    command->event.context = queue->context;
    event_init(&command->event, request->type);
    command->event.is_profiled = sync.event_out && (queue->properties & CL_QUEUE_PROFILING_ENABLE);
    command->action = request->action ? request->action : &no_action;
    command->payload = (char *)command + payload_at;
    command->dependencies = (struct dependency *)((char *)command + dependencies_at);
    command->uses = (void **)((char *)command + uses_at);
    if (request->payload_bytes)
        memcpy(command->payload, request->payload, request->payload_bytes);
    for (size_t i = 0; i < request->use_count; i++)
        command->uses[command->use_count++] = object_hold(request->uses[i]);
    command->is_brief = request->is_brief || !request->action;
    command->gate = request->gate;
    command->follows_all = request->follows_all;
    command->precedes_all = request->precedes_all;
    command->job.stages = &stages;
    command->job.parallelism = MIN(request->parallelism, queue->device->compute_units);
    command->job.timeout_ns = command->action->time_out ? settings_get()->kernel_timeout_ns : 0;
    return command;
}

static cl_int hold_wait_list(struct command *command, struct sync sync)
{
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; !err && i < sync.wait_count; i++) {
        struct event *event = event_acquire(sync.wait_list[i]);
        if (!event)
            return refuse(CL_INVALID_EVENT_WAIT_LIST,
                          "entry %u of the wait list, %p, is not a live event", i,
                          (void *)sync.wait_list[i]);
        command->dependencies[command->dependency_count++].event = event;
        err = context_check_same(command->event.context, event->context, "event waited for");
    }
    return err;
}

static void drop_wait_list(const struct command *command)
{
    for (size_t i = 0; i < command->dependency_count; i++)
        object_drop(command->dependencies[i].event);
}

static cl_int check_wait_list_shape(struct sync sync)
{
    if (sync.wait_count && !sync.wait_list)
        return refuse(CL_INVALID_EVENT_WAIT_LIST, "the wait list is NULL, but its length is %u",
                      sync.wait_count);
    if (!sync.wait_count && sync.wait_list)
        return refuse(CL_INVALID_EVENT_WAIT_LIST, "the wait list is not NULL, but its length is 0");
    return CL_SUCCESS;
}

cl_int command_enqueue(struct queue *queue, const struct command_request *request, struct sync sync)
{
    cl_int err = check_wait_list_shape(sync);
    struct command *command = err ? NULL : create_command(queue, request, sync);
    if (!command) {
        if (request->action && request->action->discard)
            request->action->discard(request->payload);
        return err ? err : refuse_no_memory();
    }
    err = hold_wait_list(command, sync);
    if (err)
        drop_resources(command);
    else
        err = schedule_command(object_hold(command), sync.is_blocking);
    drop_wait_list(command);
    if (!err && sync.event_out)
        *sync.event_out = object_publish(command);
    else
        object_drop(command);
    return err;
}
