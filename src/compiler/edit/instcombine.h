/* Runs LLVM's instcombine in linear time. For each question about a value it reads every branch
 * that tests the value, so a function with very many branches has their conditions hidden. */
#ifndef BELAY_COMPILER_EDIT_INSTCOMBINE_H
#define BELAY_COMPILER_EDIT_INSTCOMBINE_H

#include "compiler/ir/unit.h"

#define INSTCOMBINE_TIDY "simplifycfg,early-cse<memssa>" /* the usual `later_passes` */

/* As ir_run(), with instcombine before `later_passes`. */
void instcombine_run(struct unit *unit, LLVMValueRef fn, const char *later_passes);

#endif
