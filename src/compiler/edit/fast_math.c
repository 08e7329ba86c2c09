#include "compiler/edit/fast_math.h"

#include "compiler/ir/routine.h"

/* Builds a floating-point instruction again, without its flags. NULL for a call that is to be
 * inlined, which loses them then. */
static LLVMValueRef build_without_flags(struct ir *ir, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    LLVMValueRef in[3] = {0}, built;
    unsigned count = ir_operand_count(inst);
    for (unsigned i = 0; i < MIN(count, COUNT(in)); i++)
        in[i] = LLVMGetOperand(inst, i);
    switch (opcode) {
    case LLVMCall:
        if ((!LLVMIsAIntrinsicInst(inst) && !is_routine(LLVMGetCalledValue(inst))) ||
            count > COUNT(in))
            return NULL;
        built = ir_call(ir, LLVMGetCalledValue(inst), in, count);
        LLVMSetInstructionCallConv(built, LLVMGetInstructionCallConv(inst));
        return built;
    case LLVMPHI:
        built = LLVMBuildPhi(ir->builder, LLVMTypeOf(inst), "");
        for (unsigned i = 0; i < count; i++)
            ir_add_incoming(built, LLVMGetIncomingValue(inst, i), LLVMGetIncomingBlock(inst, i));
        return built;
    case LLVMSelect:
        return ir_select(ir, in[0], in[1], in[2]);
    case LLVMFCmp:
        return LLVMBuildFCmp(ir->builder, LLVMGetFCmpPredicate(inst), in[0], in[1], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(ir->builder, in[0], "");
    default:
        return LLVMIsACastInst(inst)
                   ? LLVMBuildCast(ir->builder, opcode, in[0], LLVMTypeOf(inst), "")
                   : ir_binary(ir, opcode, in[0], in[1]);
    }
}

void fast_math_drop(struct ir *ir, LLVMValueRef inst, LLVMFastMathFlags dropped)
{
    LLVMFastMathFlags flags = LLVMCanValueUseFastMathFlags(inst) ? LLVMGetFastMathFlags(inst) : 0;
    if (!(flags & dropped))
        return;
    ir_before(ir, inst);
    LLVMValueRef plain = build_without_flags(ir, inst);
    if (!plain)
        return;
    if (LLVMIsAInstruction(plain))
        LLVMSetFastMathFlags(plain, flags & ~dropped);
    ir_replace(inst, plain);
}
