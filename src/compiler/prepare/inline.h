/* Inlining, in time and space that keep in step with the source. */
#ifndef BELAY_COMPILER_PREPARE_INLINE_H
#define BELAY_COMPILER_PREPARE_INLINE_H

#include "compiler/ir/ir.h"

/* Inlines every call that `kernel` leads to. With `may_share`, the calls of a large function may
 * run one copy of it. The control flow may then be irreducible. */
void inline_calls(struct ir *ir, LLVMValueRef kernel, bool may_share);

#endif
