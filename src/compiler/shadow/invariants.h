/* Values that are the same for all work-items of a launch, built again at the kernel's start. Equal
 * expressions give one instruction there, so they can be compared as pointers. The optimiser
 * removes those that find no use. */
#ifndef BELAY_COMPILER_SHADOW_INVARIANTS_H
#define BELAY_COMPILER_SHADOW_INVARIANTS_H

#include "compiler/ir/ops.h"

struct invariants {
    struct unit *unit;
    LLVMValueRef start; /* the kernel's own first instruction */
    struct map copies;  /* by the kernel's value; `start` for one that has none */
    value_list built;
};

struct invariants invariants_open(struct unit *unit);
void invariants_close(struct invariants *invariants);

/* All of these leave the builder at the kernel's start. */

/* NULL unless `value` is an integer made of constants, arguments and the launch's sizes. */
LLVMValueRef invariant_copy(struct invariants *invariants, LLVMValueRef value);
LLVMValueRef invariant_resize(struct invariants *invariants, LLVMValueRef value, LLVMTypeRef type);
LLVMValueRef invariant_add(struct invariants *invariants, LLVMValueRef one, LLVMValueRef other);
LLVMValueRef invariant_multiply(struct invariants *invariants, LLVMValueRef one,
                                LLVMValueRef other);

#endif
