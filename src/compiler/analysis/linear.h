/* Offsets as sums, to tell when two differ by a constant. */
#ifndef BELAY_COMPILER_ANALYSIS_LINEAR_H
#define BELAY_COMPILER_ANALYSIS_LINEAR_H

#include "compiler/ir/ir.h"

enum { LINEAR_MAX_TERMS = 8 };

struct linear_term {
    LLVMValueRef value;
    uint64_t factor;
    unsigned extension; /* LLVMSExt, LLVMZExt, or 0 for a 64-bit value */
};

struct linear_sum {
    uint64_t constant;
    unsigned count;
    struct linear_term terms[LINEAR_MAX_TERMS];
};

/* Of an i64. Signed arithmetic is taken not to overflow, as C allows: where it does, the sum is an
 * offset that the program did not mean, but is checked like any other. */
struct linear_sum linear_decompose(LLVMValueRef offset);
bool linear_has_same_terms(const struct linear_sum *one, const struct linear_sum *other);

#endif
