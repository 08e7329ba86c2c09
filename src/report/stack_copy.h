/* Walks a stack that the kernel copied from one of this process's threads some time ago. */
#ifndef BELAY_REPORT_STACK_COPY_H
#define BELAY_REPORT_STACK_COPY_H

#include "base/processor.h"
#include "report/callsite.h"

/* Enough to get from inside printf() to its caller. */
enum { STACK_COPY_BYTES = 3072 };

struct stack_copy {
    struct sampled_registers registers;
    size_t size_bytes;
    char bytes[STACK_COPY_BYTES]; /* from the stack pointer up */
};

/* As many frames as the copy reaches, and at least the innermost. Its program counter must lie just
 * past the instruction that is meant. This takes a millisecond, and may load libdw. */
const struct callsite *stack_copy_walk(const struct stack_copy *copy);

#endif
