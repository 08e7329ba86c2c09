/* Modules to bytes and back. */
#ifndef BELAY_COMPILER_FRONT_BITCODE_H
#define BELAY_COMPILER_FRONT_BITCODE_H

#include "base/text.h"
#include "compiler/ir/ir.h"

/* A context whose errors are appended to `log`. Left to itself, LLVM prints them and exits. */
LLVMContextRef bitcode_create_context(struct text *log);

/* NULL on failure, with the cause in the context's log. */
LLVMModuleRef bitcode_read(LLVMContextRef context, const void *bitcode, size_t size_bytes);
/* The same, but of the functions only those that `root` reaches, and without reading the others.
 * The program-scope variables, and what they point to, are all there, in one order whatever the
 * root. */
LLVMModuleRef bitcode_read_part(LLVMContextRef context, const void *bitcode, size_t size_bytes,
                                const char *root);
/* Likewise those that any kernel reaches, but every linkage is fit for further linking. */
LLVMModuleRef bitcode_read_reachable(LLVMContextRef context, const void *bitcode,
                                     size_t size_bytes);
void bitcode_write(LLVMModuleRef module, struct text *out);

bool bitcode_is_kernel(LLVMValueRef fn);

/* How many operands the function's metadata of this kind has, and a new array of them. */
unsigned bitcode_get_metadata(LLVMValueRef fn, const char *kind, LLVMValueRef **operands);

/* Changes the name or the folder that the line tables give to the source file `name`. */
enum file_part { FILE_PART_NAME, FILE_PART_FOLDER }; /* the operands of a DIFile */
void bitcode_change_file(LLVMModuleRef module, const char *name, enum file_part part,
                         const char *value);

/* Deletes the functions that no kernel reaches. Variables stay.
 */
void bitcode_drop_unreachable(LLVMModuleRef module);

/* Takes `module`, and gives one whose target("spirv.*") types are pointers: global for an image or
 * a pipe, constant for a sampler, private for the rest. NULL on failure, with the cause in `log`.
 */
LLVMModuleRef bitcode_lower_opaque_types(LLVMModuleRef module, struct text *log);

#endif
