/* The passes behind the data-race and uninitialized-read checks, in the order in which they run.
 * Each does nothing unless the variant asks for its check. All that instruments runs before the
 * optimiser, which would hide some accesses and invent others. */
#ifndef BELAY_COMPILER_SHADOW_PASSES_H
#define BELAY_COMPILER_SHADOW_PASSES_H

#include "compiler/ir/unit.h"

void pass_mark_source(struct unit *unit);
void pass_watch(struct unit *unit);
void pass_twins(struct unit *unit);
void pass_settle_shadow(struct unit *unit);
void pass_lower_shadow(struct unit *unit);

/* For the vectoriser. False if `inst` is no operation that has a vector form here. */
struct widener;
bool widen_shadow(struct widener *w, LLVMValueRef inst);

/* Whether the programmer wrote this operator, cast or branch, and not the library or a pass. */
bool is_from_source(const struct ir *ir, LLVMValueRef inst);

#endif
