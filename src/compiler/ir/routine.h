/* A routine is a function that takes scalars, touches no memory and always returns. It needs no
 * checks, so a call of it can be an operation, OP_CALL, and the kernel need not hold a copy of it
 * for each call. The library marks its own (ROUTINE in builtins/overloads.h), and
 * prepare/promote_arguments.h makes more of the program's functions. */
#ifndef BELAY_COMPILER_IR_ROUTINE_H
#define BELAY_COMPILER_IR_ROUTINE_H

#include "compiler/ir/ir.h"

void routine_mark(LLVMValueRef fn);
bool is_routine(LLVMValueRef fn);
/* Whether it handles a case that hardly ever comes up. */
bool routine_is_rare(LLVMValueRef fn);
/* In instructions, with the routines that it calls, but for rare ones. */
unsigned routine_size(LLVMValueRef fn);
/* Spares later counts, once the routine is final. */
void routine_remember_size(LLVMValueRef fn);
/* Whether work of this size outweighs the passing of the function's arguments and results. */
bool routine_is_worth_calling(LLVMValueRef fn, unsigned size);
/* Of the function and of all its calls. */
void routine_set_convention(LLVMValueRef fn, unsigned convention);
/* Makes its calls operations. LLVM may merge and remove them, but not make one that the program
 * would have skipped. */
void routine_make_operation(struct ir *ir, LLVMValueRef fn);

#endif
