/* What a kernel does in all the functions that it reaches, the built-in library's among them. */
#ifndef BELAY_COMPILER_FRONT_CALLS_H
#define BELAY_COMPILER_FRONT_CALLS_H

#include <llvm-c/Core.h>

#include "base/map.h"
#include "base/text.h"
#include "program/kernel_info.h"

/* Shared by the kernels of one module, so that each function is read once. */
struct call_graph {
    struct map summaries;
    struct text *log;
};

/* Fills in the memory sizes and the facts about groups. False, with the cause in the log, for
 * recursion, indirect calls, assembly, undefined variables or too much code. */
bool calls_describe(struct call_graph *graph, LLVMValueRef kernel, struct kernel_info *info);

#endif
