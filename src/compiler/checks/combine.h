/* Runs LLVM's instcombine in linear time. For each question about a value it reads every branch
 * that tests the value, so a function with very many branches has their conditions hidden. */
#ifndef BELAY_COMPILER_CHECKS_COMBINE_H
#define BELAY_COMPILER_CHECKS_COMBINE_H

#include "compiler/ir/unit.h"

/* As ir_run(), with instcombine before `later_passes`. */
void combine_run(struct unit *unit, LLVMValueRef fn, const char *later_passes);

#endif
