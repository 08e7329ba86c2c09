#include "guard/order/backlog.h"

#include "base/alloc.h"
#include "guard/order/ancestry.h"

enum { KEPT_COMMANDS = 2048, COMMANDS_PER_MARKER = KEPT_COMMANDS / 2 };

struct marker {
    struct guarded_queue *queue; /* held */
    uint64_t horizon;            /* the latest command number before it */
};

/* The host has waited for none of these, but the driver is known to have run the second list. */
static struct link unfinished = LIST_EMPTY(unfinished), finished = LIST_EMPTY(finished);
static size_t command_count;

void backlog_add(struct guarded_command *command)
{
    list_insert(&unfinished, &command->in_state);
    command_count++;
    command->queue->unmarked_count++;
}

void backlog_remove(struct guarded_command *command)
{
    list_remove(&command->in_state);
    command_count--;
    if (command->number > command->queue->marked_through && command->queue->unmarked_count)
        command->queue->unmarked_count--;
}

void backlog_retire_if(bool (*is_over)(const struct guarded_command *command, const void *subject),
                       const void *subject)
{
    struct walk walk = walk_begin();
    struct link *lists[] = {&finished, &unfinished};
    for (size_t i = 0; i < COUNT(lists); i++)
        LIST_FOR_EACH(command, lists[i], struct guarded_command, in_state)
            if (is_over(command, subject))
                walk_add(&walk, command);
    command_retire_all(&walk, false);
}

static void forget_surplus(void)
{
    while (command_count > KEPT_COMMANDS && !list_is_empty(&finished)) {
        struct walk walk = walk_begin();
        walk_add(&walk, LIST_ITEM(finished.next, struct guarded_command, in_state));
        command_retire_all(&walk, false);
    }
}

static void destroy_marker(struct marker *marker)
{
    record_drop(&marker->queue->object);
    free(marker);
}

static void on_marker(cl_event event, cl_int status, void *data)
{
    (void)event;
    struct marker *marker = data;
    WITH_LOCK() {
        LIST_FOR_EACH(command, &marker->queue->commands, struct guarded_command, in_queue) {
            /* A marker may fail before the commands ahead of it have ended. */
            if (status != CL_COMPLETE || command->number > marker->horizon)
                break;
            if (!command->is_gated) {
                list_remove(&command->in_state);
                list_insert(&finished, &command->in_state);
            }
        }
        destroy_marker(marker);
    }
}

static void add_marker(struct call *call, struct guarded_queue *queue)
{
    struct marker *marker =
        queue->gated_count || list_is_empty(&queue->commands) ? NULL : alloc_zeroed(sizeof *marker);
    if (!marker)
        return;
    queue->marked_through =
        LIST_ITEM(queue->commands.previous, struct guarded_command, in_queue)->number;
    queue->unmarked_count = 0;
    *marker = (struct marker){record_hold(&queue->object), queue->marked_through};
    const cl_icd_dispatch *driver = call->route->driver;
    cl_event event = NULL;
    bool is_awaited = false;
    WITHOUT_LOCK(call) {
        is_awaited = !driver->clEnqueueMarker(queue->object.handle, &event) &&
                     !driver->clSetEventCallback(event, CL_COMPLETE, on_marker, marker);
        if (event)
            driver->clReleaseEvent(event);
    }
    if (!is_awaited)
        destroy_marker(marker);
}

void backlog_trim(struct call *call, struct guarded_queue *queue)
{
    if (queue->unmarked_count >= COMMANDS_PER_MARKER)
        add_marker(call, queue);
    forget_surplus();
}

void backlog_note_release(struct call *call, struct guarded_queue *queue)
{
    if (!queue->object.references && queue->unmarked_count && command_count >= COMMANDS_PER_MARKER)
        add_marker(call, queue);
}
