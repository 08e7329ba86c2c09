/* The built-in library, as belay-cc finds it in PREFIX/lib/belay. */
#ifndef BELAY_COMPILER_FRONT_LIBRARY_H
#define BELAY_COMPILER_FRONT_LIBRARY_H

#include <llvm-c/Core.h>

#include "base/text.h"

/* Lowers calls of printf, then links in the library functions that `module` needs, with internal
 * linkage. Images, samplers and events must be plain pointers already. Afterwards only llvm.* and
 * __belay_* functions are still undefined. False on failure, with a line in `log` for each function
 * that is called but defined nowhere. */
bool library_link(LLVMModuleRef module, struct text *log);

#endif
