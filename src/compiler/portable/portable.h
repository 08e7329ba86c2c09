/* The compiler's other ending: a kernel with its checks, as OpenCL C for a vendor's compiler. */
#ifndef BELAY_COMPILER_PORTABLE_PORTABLE_H
#define BELAY_COMPILER_PORTABLE_PORTABLE_H

#include <llvm-c/Core.h>

#include "program/portable.h"

/* Changes `module`, which must not have the library linked in, and appends to `answer` the record
 * that program/portable.h describes. False on failure, with the cause in `log`. */
bool portable_compile(LLVMModuleRef module, const struct kernel_info *info,
                      const struct portable_variant *variant, struct text *answer,
                      struct text *log);

#endif
