/* Modules to bytes and back. */
#ifndef BELAY_COMPILER_FRONT_BITCODE_H
#define BELAY_COMPILER_FRONT_BITCODE_H

#include <llvm-c/Core.h>

#include "base/text.h"

/* A context whose errors are appended to `log`. Left to itself, LLVM prints them and exits. */
LLVMContextRef bitcode_create_context(struct text *log);

/* NULL on failure, with the cause in the context's log. */
LLVMModuleRef bitcode_read(LLVMContextRef context, const void *bitcode, size_t size_bytes);
void bitcode_write(LLVMModuleRef module, struct text *out);

/* Takes `module`, and gives one whose target("spirv.*") types are pointers: global for an image or
 * a pipe, constant for a sampler, private for the rest. NULL on failure, with the cause in `log`.
 */
LLVMModuleRef bitcode_lower_opaque_types(LLVMModuleRef module, struct text *log);

#endif
