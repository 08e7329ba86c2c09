/* The code of an OP_NOTICE, for the scalar and the vector path alike. */
#ifndef BELAY_COMPILER_NATIVE_NOTICE_H
#define BELAY_COMPILER_NATIVE_NOTICE_H

#include "compiler/ir/ops.h"

/* How to build, from an operand, the i64 of active lanes in which it holds; and its value. */
struct notice_form {
    unsigned width;
    void *context;
    LLVMValueRef (*lanes_where)(void *context, LLVMValueRef flag);
    LLVMValueRef (*value_of)(void *context, LLVMValueRef value);
};

/* Flags for the components of a real, set where they are not finite. An i1 stays as it is. */
LLVMValueRef notice_is_alarming(struct ir *ir, LLVMValueRef value);

/* Ends the builder's block with a branch on the i1 `may_be_due`. Both ways lead to `after`. */
void notice_lower(struct unit *unit, LLVMValueRef notice, LLVMValueRef may_be_due,
                  LLVMBasicBlockRef after, struct notice_form form);

#endif
