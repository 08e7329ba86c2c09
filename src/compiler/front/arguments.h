/* A kernel's parameters, from their types, their attributes and OpenCL's metadata. */
#ifndef BELAY_COMPILER_FRONT_ARGUMENTS_H
#define BELAY_COMPILER_FRONT_ARGUMENTS_H

#include <llvm-c/Core.h>

#include "base/text.h"
#include "program/kernel_info.h"

/* Fills in the arguments of `info`, which has its name. False, with the cause in `log`, for a
 * parameter that no host could set. */
bool arguments_describe(LLVMValueRef kernel, struct kernel_info *info, struct text *log);
/* Refines which of them may be read and written. The kernel must be known to have no recursion. */
void arguments_follow_through_memory(LLVMValueRef kernel, struct kernel_info *info);

/* A SPIR-V module need not name them. */
bool arguments_have_names(LLVMValueRef kernel);

#endif
