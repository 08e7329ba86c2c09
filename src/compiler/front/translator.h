/* SPIR-V to the same bitcode that Clang gives. */
#ifndef BELAY_COMPILER_FRONT_TRANSLATOR_H
#define BELAY_COMPILER_FRONT_TRANSLATOR_H

#include "compiler/front/job.h"

/* NULL on failure, with the cause in the job's log. */
LLVMModuleRef translator_read(struct job *job, struct bytes spirv);

#endif
