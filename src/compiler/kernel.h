/* The compiler's second half: from a program's bitcode to one kernel's machine code. */
#ifndef BELAY_COMPILER_KERNEL_H
#define BELAY_COMPILER_KERNEL_H

#include <llvm-c/Core.h>

#include "base/text.h"
#include "program/kernel_info.h"
#include "program/variant.h"

struct kernel_request {
    /* The executable's module with the built-in library linked in. It is changed, not disposed. */
    LLVMModuleRef module;
    const struct kernel_info *info;
    struct variant variant;
    bool is_unoptimised; /* -cl-opt-disable */
};

/* Appends a relocatable object to `object` and, to `remarks`, lines that say which path the kernel
 * took and why. With a NULL `object` it stops short of generating code. False on failure, with the
 * cause in `log`. */
bool kernel_compile(const struct kernel_request *request, struct text *object, struct text *remarks,
                    struct text *log);

#endif
