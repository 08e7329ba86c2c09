/* Makes a shared object of a kernel's machine code, which dlopen(), debuggers, perf and valgrind
 * all read. Belay does this itself because a run of a general linker, even a resident one, takes a
 * third as long as compiling a small kernel. It handles only what LLVM makes of a kernel: no
 * archives, thread-local storage or constructors. */
#ifndef BELAY_COMPILER_LINK_LINK_H
#define BELAY_COMPILER_LINK_LINK_H

#include "program/record.h"

/* A symbol whose name starts with this is listed without it, for debuggers and profilers. */
#define LINK_OWN_PREFIX "belay.own."

/* The objects are ELF files from LLVM, aligned in memory. The result exports ABI_KERNEL_SYMBOL, and
 * imports what no object defines. False, with the cause in `log`, if they cannot be linked. */
bool link_objects(const struct text *objects, size_t count, struct text *output, struct text *log);

#endif
