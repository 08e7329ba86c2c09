/* What the runtime needs to know of an executable without running the compiler again. */
#ifndef BELAY_COMPILER_FRONT_DESCRIBE_H
#define BELAY_COMPILER_FRONT_DESCRIBE_H

#include <llvm-c/Core.h>

#include "base/text.h"

/* Puts the kernels' descriptors and the program's totals in the container's record, `body`. It uses
 * the module up. False, with the cause in `log`, if some kernel could never be compiled. */
bool describe_program(LLVMModuleRef module, struct text *body, struct text *log);

#endif
