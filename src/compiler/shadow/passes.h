/* The passes behind the data-race and uninitialized-read checks. All that instruments runs before
 * the optimiser, which would hide some accesses and invent others. */
#ifndef BELAY_COMPILER_SHADOW_PASSES_H
#define BELAY_COMPILER_SHADOW_PASSES_H

#include "compiler/ir/unit.h"

void pass_mark_declarations(struct unit *unit);
void pass_mark_source(struct unit *unit);
void pass_describe_outputs(struct unit *unit);
void pass_instrument_races(struct unit *unit);
void pass_excuse_watches(struct unit *unit);
void pass_instrument_uninitialized(struct unit *unit);
void pass_settle_shadow(struct unit *unit);
void pass_lower_shadow(struct unit *unit, struct region *region);

/* Whether the programmer wrote this operator, cast or branch, and not the library or a pass. */
bool is_from_source(const struct ir *ir, LLVMValueRef inst);
/* Whether it is a barrier that is known to have CLK_LOCAL_MEM_FENCE. */
bool orders_local_memory(LLVMValueRef inst);

#endif
