/* OpenCL C to unoptimised spir64 bitcode. */
#ifndef BELAY_COMPILER_FRONT_CLANG_H
#define BELAY_COMPILER_FRONT_CLANG_H

#include "compiler/front/job.h"
#include "program/options.h"

/* Compiles the job's source. Puts each file that went into it in the empty `sources`,
 * and what the result depends on in the job's reply. NULL on failure. */
LLVMModuleRef clang_compile(struct job *job, const struct options *options, struct text *sources);

#endif
