/* Runs LLVM's loop passes on a large function in linear time. For each loop they read the
 * conditions before it, forget what they knew of the values after it, and renumber the dominator
 * tree below it. So each nest of loops is lent to a function of its own. */
#ifndef BELAY_COMPILER_EDIT_ISOLATE_LOOPS_H
#define BELAY_COMPILER_EDIT_ISOLATE_LOOPS_H

#include "compiler/ir/ir.h"

/* As ir_run(), for loop passes only. A loop that is itself large is left out, but not those in it.
 */
void isolate_loops_run(struct ir *ir, LLVMValueRef fn, const char *loop_passes);

#endif
