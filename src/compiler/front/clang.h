/* OpenCL C to unoptimised spir64 bitcode. */
#ifndef BELAY_COMPILER_FRONT_CLANG_H
#define BELAY_COMPILER_FRONT_CLANG_H

#include "compiler/front/job.h"
#include "program/options.h"

/* Compiles the job's source. Puts each file that went into it in the empty `sources`,
 * and what the result depends on in the job's reply. False on failure. */
bool clang_compile(struct job *job, const struct options *options, struct text *sources,
                   struct text *bitcode);

/* Takes a module that was read from such bitcode, and gives one in the form that the rest of the
 * compiler expects. Any other module stays as it is. NULL on failure, or if `module` is. */
LLVMModuleRef clang_adapt(LLVMModuleRef module, struct text *log);

#endif
