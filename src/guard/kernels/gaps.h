/* Launches on a vendor's device that Belay cannot check, or not fully. */
#ifndef BELAY_GUARD_KERNELS_GAPS_H
#define BELAY_GUARD_KERNELS_GAPS_H

#include "report/callsite.h"

/* Reports "kernel 'NAME' PREDICATE" as an `unchecked` finding. `name` may be NULL. */
void gaps_report(const char *name, const struct callsite *enqueued, const char *predicate,
                 const char *cause);

#endif
