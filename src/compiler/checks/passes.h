/* The passes that take a kernel from Clang's IR to one optimised function for one work-item, in
 * which nothing is undefined and every access is an operation of ir/ops.h. In the order in which
 * they run. */
#ifndef BELAY_COMPILER_CHECKS_PASSES_H
#define BELAY_COMPILER_CHECKS_PASSES_H

#include "compiler/ir/unit.h"

void pass_define(struct unit *unit);
void pass_safe_divide(struct unit *unit);
void pass_subscripts(struct unit *unit);
void pass_flatten(struct unit *unit);
void pass_flatten_each_call(struct unit *unit); /* for a device whose barriers it cannot see */
void pass_narrow(struct unit *unit);
void pass_split_private(struct unit *unit);
void pass_harden(struct unit *unit);
void harden_function(struct unit *unit, LLVMValueRef fn);
void pass_bind(struct unit *unit);
void pass_encode_pointers(struct unit *unit);
void pass_copies(struct unit *unit);
void pass_bounds(struct unit *unit);
void pass_fold(struct unit *unit);
void pass_promote(struct unit *unit);
void pass_switches(struct unit *unit);
void pass_optimise(struct unit *unit);
void pass_lower_encoding(struct unit *unit);
void pass_choices(struct unit *unit);
void pass_kin(struct unit *unit);
void pass_reuse(struct unit *unit);
void pass_keep(struct unit *unit);
void pass_forward(struct unit *unit);
void pass_polls(struct unit *unit);
void pass_prove(struct unit *unit);

#endif
