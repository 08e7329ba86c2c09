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

#endif
