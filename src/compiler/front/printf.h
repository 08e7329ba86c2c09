#ifndef BELAY_COMPILER_FRONT_PRINTF_H
#define BELAY_COMPILER_FRONT_PRINTF_H

#include <llvm-c/Core.h>

/* Turns each call of printf into stores to a private block, laid out as program/printf_args.h says,
 * and a call of __belay_printf. A printf that the program defines itself is left alone. */
void printf_lower(LLVMModuleRef module);

#endif
