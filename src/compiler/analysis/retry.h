/* Loops that repeat an atomic update until no other work-item has come between, such as the float
 * addition made of compare-and-swap. They look like waits, but need nobody else to move on: on
 * every second iteration at the latest, one of the lanes succeeds and leaves. */
#ifndef BELAY_COMPILER_ANALYSIS_RETRY_H
#define BELAY_COMPILER_ANALYSIS_RETRY_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

/* Whether `block` heads such a loop, which is in normal form. */
bool retry_is_loop(const struct unit *unit, const struct cfg *cfg, int block);

#endif
