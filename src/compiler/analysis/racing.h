/* Plain loads that may give each work-item of a group another value from one address. */
#ifndef BELAY_COMPILER_ANALYSIS_RACING_H
#define BELAY_COMPILER_ANALYSIS_RACING_H

#include "compiler/ir/unit.h"

/* Those whose object an atomic may change with no barrier in between, as in
 * `atomic_inc(&n); seen = n;`. */
value_list racing_find_loads(const struct unit *unit);

#endif
