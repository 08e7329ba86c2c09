/* --timeline: calls and commands in the Trace Event Format, which Perfetto opens. */
#ifndef BELAY_GUARD_TRACE_TIMELINE_H
#define BELAY_GUARD_TRACE_TIMELINE_H

#include "guard/trace/timing.h"

void timeline_add_call(const struct call *call, const char *arguments, const char *result,
                       uint64_t ended_ns);
void timeline_add_command(const struct timed_command *timed);

/* Events also reach the file at least once a second while there are any. */
void timeline_flush(void);
void timeline_forget(void);

#endif
