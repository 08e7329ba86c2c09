/* A misuse is reported for the first lane that commits it. */
#include "compiler/vectorise/widen.h"

void widen_misuse(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef values = wide_part(w, LLVMGetOperand(inst, MISUSE_VALUE), 0);
    LLVMValueRef guilty =
        ir_both(ir, w->mask, wide_part(w, LLVMGetOperand(inst, MISUSE_CONDITION), 0));
    LLVMBasicBlockRef after = ir_new_block(ir, ""), tell = ir_new_block(ir, "misuse");
    ir_branch_usually(ir, LLVMBuildNot(ir->builder, mask_any(w, guilty), ""), after, tell);
    ir_at_end(ir, tell);
    LLVMValueRef args[] = {
        LLVMGetOperand(inst, MISUSE_SITE), mask_bits(w, guilty), ir_int(ir->i1, 1),
        LLVMBuildExtractElement(ir->builder, values, mask_first_lane(w, guilty), "")};
    op_build(w->unit, OP_MISUSE, ir->none, args, COUNT(args));
    ir_jump(ir, after, after);
}
