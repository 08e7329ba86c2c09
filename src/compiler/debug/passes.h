/* The passes that let a debugger print the variables of a kernel built with -g -cl-opt-disable.
 *
 * LLVM's own records of a variable follow its values, and are lost when pointers are split and
 * regions are cut. An object keeps its number through all of that, and has a copy for each
 * work-item where it must. So each variable is given an object first, and described last. */
#ifndef BELAY_COMPILER_DEBUG_PASSES_H
#define BELAY_COMPILER_DEBUG_PASSES_H

#include "compiler/ir/unit.h"

/* (address, the DILocalVariable as an integer, or 0): LLVM must assume that it keeps the address.
 */
#define VARIABLE_MARKER "__belay_variable"

void pass_mark_variables(struct unit *unit);
void pass_list_variables(struct unit *unit);
void pass_locate_variables(struct unit *unit);

#endif
