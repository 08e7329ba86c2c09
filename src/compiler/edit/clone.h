/* Copying code into another function. */
#ifndef BELAY_COMPILER_EDIT_CLONE_H
#define BELAY_COMPILER_EDIT_CLONE_H

#include "base/map.h"
#include "compiler/ir/ir.h"

/* A function without parameters, result or blocks, for code on its way into the kernel. */
LLVMValueRef clone_new_function(struct ir *ir, const char *name);

/* Appends to `fn` copies of `blocks`.
 * `copies` maps each block and instruction to its copy; operands that it lacks stay as they are. A
 * phi loses its entries for blocks that were not copied. */
void clone_blocks(struct ir *ir, LLVMValueRef fn, const LLVMBasicBlockRef *blocks, size_t count,
                  struct map *copies);

LLVMValueRef clone_of(const struct map *copies, LLVMValueRef value); /* or the value itself */

/* The same for all the blocks of `from`. */
void clone_function(struct ir *ir, LLVMValueRef fn, LLVMValueRef from, struct map *copies);

#endif
