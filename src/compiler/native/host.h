/* Calls from a kernel to the host. */
#ifndef BELAY_COMPILER_NATIVE_HOST_H
#define BELAY_COMPILER_NATIVE_HOST_H

#include "compiler/ir/memory.h"

struct host_request {
    enum host_call call;
    LLVMValueRef site, handle, lanes; /* each may be NULL */
    LLVMValueRef operands[3];         /* integers, or NULL */
};

/* Returns the host's answer, an i64. */
LLVMValueRef host_call(struct unit *unit, struct host_request request);

/* The same from any function, with the arguments of an abi_host_function. */
void host_call_with(struct unit *unit, struct ir *ir, enum host_call call,
                    const LLVMValueRef given[4]);
/* Adds a function without a result or a body, whose calls keep every register. */
LLVMValueRef host_add_keeper(struct unit *unit, const char *name, LLVMTypeRef *params,
                             unsigned count);

/* In transfer.c: builds the OP_TRANSFER of the site with that number. */
void transfer_call(struct unit *unit, unsigned number, LLVMValueRef handle, LLVMValueRef lanes);

#endif
