/* api-error: says in words why the driver failed a call. */
#ifndef BELAY_GUARD_API_EXPLAIN_H
#define BELAY_GUARD_API_EXPLAIN_H

#include "guard/call.h"

/* Reports the call's failure, unless it is the sort that programs provoke to learn something. */
void explain_failure(struct call *call);

#endif
