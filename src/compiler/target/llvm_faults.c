#include "compiler/target/llvm_faults.h"

#include "base/map.h"

void llvm_forbid_vectorising(struct ir *ir, LLVMValueRef latch_branch)
{
    ir_hint_loop(ir, latch_branch, "llvm.loop.isvectorized", 1);
}

static unsigned lane_bits(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return ir_is_vector(type) ? ir_int_bits(LLVMGetElementType(type)) : 0;
}

void llvm_hide_narrowed_products(struct ir *ir, LLVMBasicBlockRef block)
{
    OWNED struct map narrowed = {0};
    for (LLVMValueRef inst = LLVMGetLastInstruction(block); inst;
         inst = LLVMGetPreviousInstruction(inst)) {
        if (!lane_bits(inst) ||
            !(map_get(&narrowed, inst) || (LLVMIsATruncInst(inst) && lane_bits(inst) <= 16)))
            continue;
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            map_put(&narrowed, LLVMGetOperand(inst, i), inst);
        LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
        if ((opcode == LLVMLShr || opcode == LLVMAShr) && lane_bits(inst) == 64) {
            ir_before(ir, inst);
            LLVMSetOperand(inst, 0, ir_fence(ir, LLVMGetOperand(inst, 0)));
        }
    }
}
