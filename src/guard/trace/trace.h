/* --trace, --timeline and --profile: where the guard's calls come in. */
#ifndef BELAY_GUARD_TRACE_TRACE_H
#define BELAY_GUARD_TRACE_TRACE_H

#include "guard/call.h"

/* At the end of each call, if guard.is_tracing. This may drop the lock. */
void trace_note_call(struct call *call);

/* In a forked child, which reports only what it does itself. */
void trace_forget(void);

#endif
