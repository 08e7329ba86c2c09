/* A second version of a loop. */
#ifndef BELAY_COMPILER_IR_LOOP_COPY_H
#define BELAY_COMPILER_IR_LOOP_COPY_H

#include "compiler/ir/cfg.h"

/* Copies a loop that has an exit, in normal form, and ends `way_in` with a branch to the copy.
 * That leaves by one block, which it returns, for where the loop would have gone. `copies` is as
 * clone_blocks() leaves it. The function loses that form, but the graph stays true of its other
 * loops. */
LLVMBasicBlockRef loop_copy(struct ir *ir, const struct cfg *cfg, int header,
                            LLVMBasicBlockRef way_in, struct map *copies);

#endif
