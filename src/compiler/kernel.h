/* The compiler's second half: from a program's bitcode to one kernel's machine code, or to the
 * kernel with its checks as OpenCL C for a vendor's compiler. */
#ifndef BELAY_COMPILER_KERNEL_H
#define BELAY_COMPILER_KERNEL_H

#include "compiler/ir/unit.h"

struct kernel_request {
    LLVMModuleRef module; /* the executable's, without the library. It is changed, not disposed. */
    const struct kernel_info *info;
    struct variant variant;
    bool is_unoptimised; /* -cl-opt-disable */
    bool is_portable;
};

/* Links the library in, and readies `unit` for the pipeline. False, with the cause in `log`, if the
 * kernel needs a function that is defined nowhere. Close the unit either way. */
bool kernel_open(struct unit *unit, const struct kernel_request *request, struct text *log);

/* Runs the pipeline, to its end or up to and including the pass named `last`. False on failure,
 * with the cause in the unit's log. */
bool kernel_run_passes(struct unit *unit, const char *last);

#endif
