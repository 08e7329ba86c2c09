/* When each command ran, by the driver's own account. */
#ifndef BELAY_GUARD_TRACE_TIMING_H
#define BELAY_GUARD_TRACE_TIMING_H

#include "guard/order/command.h"

/* Times are on the host's clock. */
struct timed_command {
    struct guarded_command *command; /* held */
    pid_t thread;                    /* that enqueued it */
    uint64_t called_ns;
    uint64_t size_bytes; /* of a transfer; else 0 */
    cl_int status;       /* CL_COMPLETE, an error, or more if the program ended first */
    bool has_times;
    uint64_t queued_ns, start_ns, end_ns;
};

/* Follows the command that `call` has enqueued, which has an event. This drops the lock. */
void timing_watch(struct call *call, struct guarded_command *command);

/* Now and then, hands the commands that have finished to the timeline and the profile. This may
 * drop the lock. */
void timing_collect(struct call *call);

void timing_forget(void);

/* "blur" for a kernel, and the call's name for any other command. */
void timing_put_name(struct text *out, const struct guarded_command *command);

#endif
