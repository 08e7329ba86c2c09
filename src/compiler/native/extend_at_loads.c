/* Moves the widening of a narrow vector into the way of an access that loads it. A load that widens
 * is one instruction, but LLVM only finds it within a block. After the two ways have joined, each
 * register takes two shuffles instead. Needs: plain instructions. Keeps: the control-flow graph. */
#include "compiler/native/passes.h"

static bool is_widening(LLVMValueRef inst)
{
    return (LLVMIsAZExtInst(inst) || LLVMIsASExtInst(inst) || LLVMIsAFPExtInst(inst)) &&
           ir_is_vector(LLVMTypeOf(inst));
}

static bool comes_from_load(LLVMValueRef phi, unsigned way)
{
    LLVMValueRef value = LLVMGetIncomingValue(phi, way);
    return LLVMIsALoadInst(value) && ir_has_one_use(value) &&
           LLVMGetInstructionParent(value) == LLVMGetIncomingBlock(phi, way);
}

static bool can_move(LLVMValueRef widening)
{
    LLVMValueRef phi = LLVMGetOperand(widening, 0);
    return LLVMIsAPHINode(phi) && ir_has_one_use(phi) && LLVMCountIncoming(phi) == 2 &&
           LLVMGetInstructionParent(phi) == LLVMGetInstructionParent(widening) &&
           LLVMGetIncomingBlock(phi, 0) != LLVMGetIncomingBlock(phi, 1) &&
           (comes_from_load(phi, 0) || comes_from_load(phi, 1));
}

static void move(struct ir *ir, LLVMValueRef widening)
{
    LLVMValueRef phi = LLVMGetOperand(widening, 0), wide[2];
    for (unsigned way = 0; way < COUNT(wide); way++) {
        ir_before(ir, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, way)));
        wide[way] = LLVMBuildCast(ir->builder, ir_opcode(widening), LLVMGetIncomingValue(phi, way),
                                  LLVMTypeOf(widening), "");
    }
    ir_before(ir, phi);
    ir_replace(widening, ir_join(ir, wide[0], LLVMGetIncomingBlock(phi, 0), wide[1],
                                 LLVMGetIncomingBlock(phi, 1)));
    ir_replace(phi, NULL);
}

void pass_extend_at_loads(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        FOR_EACH_BLOCK(block, fn)
            FOR_EACH_INST_IN(inst, block)
                if (is_widening(inst) && can_move(inst))
                    move(&unit->ir, inst);
}
