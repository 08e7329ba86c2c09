/* --profile: a table of time by kernel and by kind of transfer. */
#ifndef BELAY_GUARD_TRACE_PROFILE_H
#define BELAY_GUARD_TRACE_PROFILE_H

#include "guard/trace/timing.h"

void profile_add_call(const struct call *call, uint64_t ended_ns);
void profile_add_command(const struct timed_command *timed);

/* Writes the table where text findings go, unless it is empty. */
void profile_write(void);
void profile_forget(void);

#endif
