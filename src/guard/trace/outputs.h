/* The three outputs of tracing, and the times of commands that two of them show. */
#ifndef BELAY_GUARD_TRACE_OUTPUTS_H
#define BELAY_GUARD_TRACE_OUTPUTS_H

#include "guard/order/command.h"

/* ---- timing.c ---- */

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

/* ---- lines.c ---- */

/* Takes `words`. */
void lines_add(char *words, uint64_t began_ns, uint64_t ended_ns);

/* Writes what is held back as a possible repeat. */
void lines_flush(void);

/* In a forked child. */
void lines_forget(void);

/* ---- timeline.c ---- */

void timeline_add_call(const struct call *call, const char *arguments, const char *result,
                       uint64_t ended_ns);
void timeline_add_command(const struct timed_command *timed);

/* Events also reach the file at least once a second while there are any. */
void timeline_flush(void);
void timeline_forget(void);

/* ---- profile.c ---- */

void profile_add_call(const struct call *call, uint64_t ended_ns);
void profile_add_command(const struct timed_command *timed);

/* Writes the table where text findings go, unless it is empty. */
void profile_write(void);
void profile_forget(void);

#endif
