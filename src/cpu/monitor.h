/* Looks after launches that have had a fault and are still running. Such a launch may never end:
 * a bad read gives zero, so a search that has left its buffer does not find what it looks for.
 *
 * A thread, which exists only while there is such a launch, reports its faults after a second. It
 * also counts the time for the workers, which end the launch if one work-item keeps faulting. */
#ifndef BELAY_CPU_MONITOR_H
#define BELAY_CPU_MONITOR_H

#include "cpu/run.h"

enum { MONITOR_RUNAWAY_SECONDS = 5 };

/* For each fault, on its worker's thread. `is_new` if the worker has had none at that place. It may
 * set `worker->must_stop`. */
void monitor_note_fault(struct worker *worker, const struct fault *fault, bool is_new);

/* Once the workers have left. Marks among the launch's faults what has been reported already. */
void monitor_forget(struct launch *launch);

#endif
