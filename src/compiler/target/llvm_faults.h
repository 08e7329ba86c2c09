/* The ways round faults of LLVM 22. Try without each when moving to another version. */
#ifndef BELAY_COMPILER_TARGET_LLVM_FAULTS_H
#define BELAY_COMPILER_TARGET_LLVM_FAULTS_H

#include "compiler/ir/ir.h"

/* Where one branch leads to two entries of a cycle, fix-irreducible redirects one edge but takes
 * the phis' values from both. */
#define LLVM_MAKE_REDUCIBLE "break-crit-edges,fix-irreducible"

/* The loop vectoriser takes an index such as `(uchar)(i + 230)` for a straight line without testing
 * that it is. This keeps it away from a loop. */
void llvm_forbid_vectorising(struct ir *ir, LLVMValueRef latch_branch);

/* For `(short)((long)a * b >> 20)` on vectors of shorts, the code generator multiplies in 16 bits
 * and loses the sign. This hides its operand from each shift of longs whose result is cut down so.
 */
void llvm_hide_narrowed_products(struct ir *ir, LLVMBasicBlockRef block);

#endif
