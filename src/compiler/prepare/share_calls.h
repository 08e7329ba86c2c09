/* Makes several calls of one function into one. Each jumps to that with its arguments and its
 * number, and a switch on the number leads back. */
#ifndef BELAY_COMPILER_PREPARE_SHARE_CALLS_H
#define BELAY_COMPILER_PREPARE_SHARE_CALLS_H

#include "compiler/ir/ir.h"

/* Leaves `caller` with one call of `fn` for each set of private variables that is passed to it, so
 * that those can still become SSA values, or with one in all if that makes over `most_calls`.
 * Returns how many calls are left. The control flow may become irreducible. */
size_t share_calls(struct ir *ir, LLVMValueRef caller, LLVMValueRef fn, size_t most_calls);

#endif
