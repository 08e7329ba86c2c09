/* The passes that choose between the scalar and the vector path, and vectorise across work-items.
 */
#ifndef BELAY_COMPILER_VECTORISE_PASSES_H
#define BELAY_COMPILER_VECTORISE_PASSES_H

#include "compiler/ir/unit.h"

void pass_plan_lanes(struct unit *unit);
void pass_extend_spin_loops(struct unit *unit, struct region *region);
void pass_unroll_row_walks(struct unit *unit, struct region *region);
void pass_serialise_sections(struct unit *unit, struct region *region);
void pass_jam_rows(struct unit *unit, struct region *region);
void pass_combine_accesses(struct unit *unit, struct region *region);
void pass_schedule_chains(struct unit *unit, struct region *region);
void pass_narrow_products(struct unit *unit, struct region *region);
void pass_promote_narrow(struct unit *unit, struct region *region);
void pass_widen(struct unit *unit, struct region *region);

#endif
