/* Defines what LLVM would leave undefined, since from that it could reason its way past a check or
 * off the end of the function: an unset variable is zero, `unreachable` returns, and a conversion
 * that overflows gives some value. Needs: a flattened kernel. Keeps: the control-flow graph. */
#include "compiler/checks/passes.h"
#include "compiler/ir/ir.h"

static void define_operands(LLVMValueRef inst)
{
    /* The operands that these take are mostly the filling of a vector that is being put together.
     */
    if (LLVMIsAShuffleVectorInst(inst) || LLVMIsAInsertElementInst(inst))
        return;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (LLVMIsUndef(operand))
            LLVMSetOperand(inst, i, LLVMConstNull(LLVMTypeOf(operand)));
    }
}

static void freeze(struct ir *ir, LLVMValueRef inst)
{
    ir_before(ir, ir_point_after(inst));
    LLVMValueRef frozen = LLVMBuildFreeze(ir->builder, inst, "");
    LLVMReplaceAllUsesWith(inst, frozen);
    LLVMSetOperand(frozen, 0, inst);
}

void pass_harden(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    FOR_EACH_INST(inst, unit->fn) {
        define_operands(inst);
        if (LLVMIsAFPToSIInst(inst) || LLVMIsAFPToUIInst(inst)) {
            freeze(ir, inst);
        } else if (LLVMIsAUnreachableInst(inst)) {
            ir_before(ir, inst);
            ir_replace(inst, LLVMBuildRetVoid(ir->builder));
        }
    }
}
