/* Calls of built-ins that mean more to the costly checks than their inlined code shows. Each is put
 * between an OP_ENTER, which holds what matters of its arguments, and an OP_LEAVE. */
#ifndef BELAY_COMPILER_SHADOW_CALLS_H
#define BELAY_COMPILER_SHADOW_CALLS_H

#include "compiler/ir/unit.h"

enum call_kind {
    CALL_ORDERED,     /* an atomic or a fence; its value is the enum sync_event that it may be */
    CALL_COPY,        /* an asynchronous one; its value is 0 */
    CALL_WRITE_IMAGE, /* its value is the colour */
};

/* Before inlining: marks `inst` if it is such a call. The result of a read_image goes through an
 * OP_PIXEL. */
void calls_mark(struct unit *unit, LLVMValueRef inst);

/* Maps each instruction that came from a call of this kind to the call's OP_ENTER. */
struct map calls_find(const struct unit *unit, enum call_kind kind);
LLVMValueRef call_value(LLVMValueRef enter);
void calls_unmark(struct unit *unit, enum call_kind kind);

#endif
