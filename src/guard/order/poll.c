#include "guard/order/poll.h"

#include <string.h>

#include "base/clock.h"
#include "guard/draft.h"

/* A query this soon after the enqueue is a glance; a later one follows a wait of the host's own. */
enum { GLANCE_NS = 20000000 };

static void report_poll(const struct guarded_command *command)
{
    char name[COMMAND_NAME_BYTES];
    struct draft *draft = draft_open(KIND_UNFLUSHED_POLL, SEVERITY_WARNING, callsite_current(),
                                     "the event of %s is polled, but its queue was never flushed",
                                     command_name(command, name));
    draft_add(draft, "a driver need not start a command until then, so the polling may never end; "
                     "Belay has flushed the queue");
    draft_hint(draft, "call clFlush after the enqueue");
    draft_relate(draft, command->site, "enqueued");
}

/* A single query is not polling. But if it finds the command complete, it may be the start of a
 * loop that ends at once on this driver and hangs on another. So it is told that the command is
 * still running, and a loop shows itself by asking again. */
static cl_int judge_poll(struct call *call, struct guarded_event *event, cl_int status)
{
    const struct guarded_command *command = event->command;
    if (event->unflushed_polls++) {
        report_poll(command);
        return status;
    }
    if (status == CL_COMPLETE && clock_now_ns() - command->submitted_ns > GLANCE_NS)
        report_poll(command);
    else if (status == CL_COMPLETE)
        return CL_RUNNING;
    if (!command->queue->object.is_dead) {
        WITHOUT_LOCK(call)
            call->route->driver->clFlush(command->queue->object.handle);
    }
    return status;
}

void poll_note_status(struct call *call, struct guarded_event *event, cl_event_info name,
                      void *value)
{
    cl_int status;
    struct guarded_command *command = event->command;
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value || !command || command->is_retired ||
        !command->queue)
        return;
    memcpy(&status, value, sizeof status);
    if (status >= CL_COMPLETE && command->number > command->queue->flushed_through &&
        !command->is_gated && !guard.may_miss_order && guard_is_checking(KIND_UNFLUSHED_POLL)) {
        status = judge_poll(call, event, status);
        memcpy(value, &status, sizeof status);
    }
    if (status <= CL_COMPLETE)
        command_observe(command);
}
