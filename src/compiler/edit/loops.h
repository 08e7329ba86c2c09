/* Giving loops their normal form, copying one, and computing before a loop what it will do. */
#ifndef BELAY_COMPILER_EDIT_LOOPS_H
#define BELAY_COMPILER_EDIT_LOOPS_H

#include "compiler/analysis/loop.h"

/* The hint on a copy in which every offset is a 64-bit sum with the count of iterations. */
#define HINT_ONLY_WALKS "belay.only_walks"

/* Gives a function the normal form, which loop analyses need: two-way branches, reducible, one
 * preheader and one latch for each loop, and values that leave a loop only through phis. */
void loops_normalise(struct ir *ir, LLVMValueRef fn);

/* Builds, outside the loop, what a value with a stride is after so many iterations. */
LLVMValueRef loop_value_after(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef value,
                              LLVMValueRef iterations);
/* Builds, outside the loop, how often the latch goes round again if nothing wraps: an i32 or i64.
 */
LLVMValueRef loop_count_repeats(struct ir *ir, const struct cfg *cfg, int header,
                                const struct loop_limit *limit);

/* Copies a loop that has an exit, in normal form, and ends `way_in` with a branch to the copy.
 * That leaves by one block, which it returns, for where the loop would have gone. `copies` is as
 * clone_blocks() leaves it. The function loses that form, but the graph stays true of its other
 * loops. */
LLVMBasicBlockRef loop_copy(struct ir *ir, const struct cfg *cfg, int header,
                            LLVMBasicBlockRef way_in, struct map *copies);

#endif
