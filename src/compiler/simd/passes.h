/* The passes that choose a kernel's path, cut it at its barriers, and vectorise it across
 * work-items. In the order in which they run. */
#ifndef BELAY_COMPILER_SIMD_PASSES_H
#define BELAY_COMPILER_SIMD_PASSES_H

#include "compiler/ir/unit.h"

void pass_rebase(struct unit *unit);
void pass_plan(struct unit *unit);
void pass_interleave(struct unit *unit);
void pass_regions(struct unit *unit);
void pass_extend_spin_loops(struct unit *unit);
void pass_serial(struct unit *unit);
void pass_unroll(struct unit *unit);
void pass_stack(struct unit *unit);
void pass_pack(struct unit *unit);
void pass_batch(struct unit *unit);
void pass_widen(struct unit *unit);

#endif
