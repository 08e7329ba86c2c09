/* A routine is a function of the library that takes scalars, touches no memory and always returns
 * (ROUTINE in builtins/overloads.h). It needs no checks, so a call of it can be an operation,
 * OP_CALL, and the kernel need not hold a copy of it for each call. */
#ifndef BELAY_COMPILER_IR_ROUTINE_H
#define BELAY_COMPILER_IR_ROUTINE_H

#include "compiler/ir/ir.h"

void routine_mark(LLVMValueRef fn);
bool is_routine(LLVMValueRef fn);
/* Whether it handles a case that hardly ever comes up. */
bool routine_is_rare(LLVMValueRef fn);
/* In instructions, with the routines that it calls, but for rare ones. */
unsigned routine_size(LLVMValueRef fn);
/* Of the function and of all its calls. */
void routine_set_convention(LLVMValueRef fn, unsigned convention);

#endif
