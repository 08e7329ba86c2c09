/* Defines what LLVM would leave undefined, since from that it could reason its way past a check or
 * off the end of the function: an unset variable is zero, `unreachable` returns, and a conversion
 * that overflows gives some value. It must follow each step that turns variables into values, and
 * come before the next that simplifies. Keeps: the control-flow graph. */
#ifndef BELAY_COMPILER_EDIT_DEFINE_UNDEF_H
#define BELAY_COMPILER_EDIT_DEFINE_UNDEF_H

#include "compiler/ir/unit.h"

void define_undef_in(struct unit *unit, LLVMValueRef fn);
void pass_define_undef(struct unit *unit); /* in the kernel */

#endif
