/* Which of a program's variables and constants outlive a launch. Machine code is made for one
 * kernel at a time, with its own copy of every other constant. */
#ifndef BELAY_COMPILER_IR_LINKAGE_H
#define BELAY_COMPILER_IR_LINKAGE_H

#include <llvm-c/Core.h>

/* Makes those external, and all other globals internal. They are the program-scope variables, and
 * each constant that a variable may point to or that points to one. Every kernel of the program
 * then has the same ones in the same order, whether it uses them or not. */
void linkage_choose(LLVMModuleRef module);

#endif
