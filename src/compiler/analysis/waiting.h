/* Whether one work-item may wait for another, as at a lock. Lanes run in step, so one that spins
 * until its neighbour moves on would spin for ever. */
#ifndef BELAY_COMPILER_ANALYSIS_WAITING_H
#define BELAY_COMPILER_ANALYSIS_WAITING_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

/* Whether the end of some loop depends on a poll: a read that may give what another work-item has
 * written meanwhile. `cfg` is of a kernel in normal form. */
bool waiting_is_possible(const struct unit *unit, const struct cfg *cfg);

/* The accesses on which the end of a loop around them may depend, some more than once. */
value_list waiting_find_deciders(const struct unit *unit, const struct cfg *cfg);

#endif
