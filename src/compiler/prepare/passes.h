/* The passes that take Clang's IR to one function, in which every variable is an object and nothing
 * is undefined. */
#ifndef BELAY_COMPILER_PREPARE_PASSES_H
#define BELAY_COMPILER_PREPARE_PASSES_H

#include "compiler/ir/unit.h"

void pass_jitter_rounding(struct unit *unit);
void pass_vary_unspecified(struct unit *unit);
void pass_remove_poison(struct unit *unit);
void pass_guard_divisions(struct unit *unit);
void pass_keep_routines(struct unit *unit);
void pass_flatten(struct unit *unit);
void pass_inline_routines(struct unit *unit);
void pass_narrow_vector_stores(struct unit *unit);
void pass_split_private(struct unit *unit);
void pass_settle_rounding(struct unit *unit);
void settle_rounding_in(struct unit *unit, LLVMValueRef fn); /* the same, for one function */
void pass_bind_objects(struct unit *unit);
void pass_lower_copies(struct unit *unit);

#endif
