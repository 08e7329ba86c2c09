/* Taking fast-math flags away, which LLVM's C API can only add. */
#ifndef BELAY_COMPILER_EDIT_FAST_MATH_H
#define BELAY_COMPILER_EDIT_FAST_MATH_H

#include "compiler/ir/ir.h"

/* If `inst` has any of the flags, an instruction without them replaces it. */
void fast_math_drop(struct ir *ir, LLVMValueRef inst, LLVMFastMathFlags dropped);

#endif
