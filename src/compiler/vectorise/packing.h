/* How a kernel that computes with OpenCL's vector types should lay them out in registers.
 *
 * Split into components, a float4 fills four registers with 16 work-items each. Swizzles are then
 * free and scalar code gains as much as the rest, but every access has to transpose, and a kernel
 * with many long vectors spills most of them. Kept whole, the float4s of a few work-items lie side
 * by side, as in memory. The scalar path is the same with one work-item. */
#ifndef BELAY_COMPILER_VECTORISE_PACKING_H
#define BELAY_COMPILER_VECTORISE_PACKING_H

#include "compiler/ir/unit.h"

/* How many work-items should run together with their vectors whole; 1 for the scalar path, and 0
 * if they are better split. Needs the normal form and the lanes' dimension. */
unsigned packing_choose(struct unit *unit);

/* Splits the vectors of a function, which keeps its normal form. */
void packing_split(struct ir *ir, LLVMValueRef fn);

#endif
