/* Loops that get nowhere by themselves: each iteration does what the last did, until somebody else
 * changes the memory that it reads. A loop that works while it polls is not one of them. */
#ifndef BELAY_COMPILER_ANALYSIS_IDLE_H
#define BELAY_COMPILER_ANALYSIS_IDLE_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

/* What the loop at `header`, which is in normal form, waits for. WAIT_NONE if it is not idle. */
enum wait_cause idle_find_cause(const struct unit *unit, const struct cfg *cfg, int header);

#endif
