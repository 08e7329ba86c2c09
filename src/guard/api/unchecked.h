/* Tells of checks that are off for the rest of a process. */
#ifndef BELAY_GUARD_API_UNCHECKED_H
#define BELAY_GUARD_API_UNCHECKED_H

#include "guard/call.h"

/* Reports the checks that the guard cannot make in this process at all. At its first call. */
void unchecked_note_start(void);

/* Reports what has escaped the checks since the last call ended: through the guard's `may_miss_`
 * flags, a hook that gave up, or this call's being untracked. */
void unchecked_note_call(const struct call *call);

#endif
