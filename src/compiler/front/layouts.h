/* The layout of each argument of a kernel, or of its elements, and what the kernel does with them.
 */
#ifndef BELAY_COMPILER_FRONT_LAYOUTS_H
#define BELAY_COMPILER_FRONT_LAYOUTS_H

#include "compiler/ir/ir.h"
#include "program/kernel_info.h"
#include "program/layout.h"

/* Needs: the described arguments, and scalar variables that have become values. */
void layouts_describe(LLVMValueRef kernel, struct kernel_info *info);

/* In field_uses.c: fills in the uses of the fields of a parameter, and whether it is indexed. */
void field_uses_find(const struct ir *ir, LLVMValueRef param, bool is_by_value,
                     struct layout *layout);
/* A field at offset 0 for a scalar or a vector. It is opaque for any other type. */
struct layout_field field_of_type(const struct ir *ir, LLVMTypeRef type);

#endif
