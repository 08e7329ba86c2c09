/* How values change from one pass of a loop to the next. Each loop has one latch and, for what
 * concerns its first pass, a preheader, as in normal form. */
#ifndef BELAY_COMPILER_IR_LOOP_H
#define BELAY_COMPILER_IR_LOOP_H

#include "compiler/ir/cfg.h"
#include "compiler/ir/unit.h"

/* A phi of a loop's header, whose value on the next pass is `next`: itself plus `step`. */
struct counter {
    LLVMValueRef phi, start, next, step;
    unsigned entry; /* the phi's entry for the preheader */
    int header;
};

bool loop_find_counter(const struct cfg *cfg, LLVMValueRef value, struct counter *counter);
LLVMValueRef loop_next_value(const struct cfg *cfg, LLVMValueRef header_phi);
bool loop_is_innermost(const struct cfg *cfg, int block); /* false unless it is a header */
/* The instructions that may change memory. The caller frees the list. */
value_list loop_list_writes(const struct unit *unit, const struct cfg *cfg, int header);

/* Whether an integer grows by a constant on each pass, for as long as nothing wraps around. What
 * the loop does not compute has a stride of 0. */
bool loop_find_stride(const struct cfg *cfg, int header, LLVMValueRef value, int64_t *stride);
/* Builds, outside the loop, what such a value is after `passes` passes. */
LLVMValueRef loop_value_after(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef value,
                              LLVMValueRef passes);

/* The latch goes round again while `value`, which has a stride, compares so with a fixed bound. */
struct loop_limit {
    LLVMValueRef value, bound;
    LLVMIntPredicate predicate;
    int64_t stride;
};

/* The comparison alone: the value may be anything, and the stride is left 0. */
bool loop_read_limit(const struct cfg *cfg, int header, struct loop_limit *limit);
bool loop_find_limit(const struct cfg *cfg, int header, struct loop_limit *limit);
/* Whether the value could step over its bound, or wrap around before it gets past it. */
bool loop_may_skip_limit(const struct loop_limit *limit);
/* Builds, outside the loop, how often the latch goes round again if nothing wraps: an i32 or i64.
 */
LLVMValueRef loop_count_repeats(struct ir *ir, const struct cfg *cfg, int header,
                                const struct loop_limit *limit);

#endif
