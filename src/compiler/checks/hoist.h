/* Checks once, before a loop, the accesses that walk along an object in it. */
#ifndef BELAY_COMPILER_CHECKS_HOIST_H
#define BELAY_COMPILER_CHECKS_HOIST_H

#include "compiler/ir/loop.h"
#include "compiler/ir/ops.h"

/* The hint on a copy in which every offset is a 64-bit sum with the count of passes. */
#define HINT_ONLY_WALKS "belay.only_walks"

/* Whether an access in the loop can be checked before it, and how far it moves on each pass. */
bool hoist_find_stride(const struct cfg *cfg, int header, const struct access *access,
                       int64_t *stride_bytes);
/* Whether the loop is innermost, short and counted, and has such an access. */
bool hoist_is_possible(const struct cfg *cfg, int header);

/* Gives the loop a copy without those checks, which runs instead when it will make at least
 * `min_passes` and all of them pass. Returns what loop_copy() does, or NULL if no copy could ever
 * run. */
LLVMBasicBlockRef hoist_checks(struct unit *unit, const struct cfg *cfg, int header,
                               int64_t min_passes);

#endif
