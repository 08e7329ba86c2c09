/* How values change from one iteration of a loop to the next. Each loop has one latch and, for what
 * concerns its first iteration, a preheader, as in normal form. */
#ifndef BELAY_COMPILER_ANALYSIS_LOOP_H
#define BELAY_COMPILER_ANALYSIS_LOOP_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"

/* A phi of a loop's header, whose value on the next iteration is `next`: itself plus `step`. */
struct counter {
    LLVMValueRef phi, start, next, step;
    unsigned entry; /* the phi's entry for the preheader */
    int header;
};

bool loop_find_counter(const struct cfg *cfg, LLVMValueRef value, struct counter *counter);
LLVMValueRef loop_next_value(const struct cfg *cfg, LLVMValueRef header_phi);
bool loop_is_innermost(const struct cfg *cfg, int block); /* false unless it is a header */

/* Whether an integer grows by a constant on each iteration, for as long as nothing wraps around.
 * What the loop does not compute has a stride of 0. */
bool loop_find_stride(const struct cfg *cfg, int header, LLVMValueRef value, int64_t *stride);

/* The latch goes round again while `value`, which has a stride, compares so with a fixed bound. */
struct loop_limit {
    LLVMValueRef value, bound;
    LLVMIntPredicate predicate;
    int64_t stride;
    bool is_inclusive; /* it goes round again at the bound itself */
};

/* The comparison alone: the value may be anything, and the stride is left 0. */
bool loop_read_limit(const struct cfg *cfg, int header, struct loop_limit *limit);
bool loop_find_limit(const struct cfg *cfg, int header, struct loop_limit *limit);
/* Whether the value could step over its bound, or wrap around before it gets past it. */
bool loop_may_skip_limit(const struct loop_limit *limit);
/* For a loop that counts from one constant to another; 0 for any other. It may be one off. */
uint64_t loop_estimate_iterations(const struct cfg *cfg, int header);

/* Whether an access walks along one object, so that it can be checked before the loop, and how far
 * it moves on each iteration. */
bool loop_find_walk(const struct cfg *cfg, int header, const struct access *access,
                    int64_t *stride_bytes);
/* Whether the loop is innermost, short and counted, and has such an access. */
bool loop_can_hoist_checks(const struct cfg *cfg, int header);

#endif
