/* Turns variables into SSA values, as LLVM's mem2reg does. That walks all the blocks below each
 * variable's stores, so thousands of short-lived variables take quadratic time. This walks only
 * where a variable is live. */
#ifndef BELAY_COMPILER_EDIT_SSA_H
#define BELAY_COMPILER_EDIT_SSA_H

#include "compiler/ir/ir.h"

/* Takes each alloca that is only loaded and stored whole. */
void ssa_promote(struct ir *ir, LLVMValueRef fn);
/* Goes before mem2reg, which knows more cases and is quick enough on a small function. */
void ssa_promote_if_large(struct ir *ir, LLVMValueRef fn);

#endif
