/* Makes integer division total. OpenCL leaves x/0 and INT_MIN/-1 unspecified but forbids a trap,
 * while LLVM treats both as undefined. A division becomes an operation, rather than getting a guard
 * here, so that no guard is dropped for lanes that run it while inactive. Needs: IR that has not
 * been inlined, since the inliner folds x/0 to poison. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/prepare/passes.h"

static void guard_division(struct unit *unit, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (!ir_is_division(opcode) || ir_is_harmless_divisor(LLVMGetOperand(inst, 1)))
        return;
    ir_before(&unit->ir, inst);
    LLVMValueRef args[] = {LLVMGetOperand(inst, 0), LLVMGetOperand(inst, 1),
                           ir_i32(&unit->ir, opcode)};
    ir_replace(inst, op_build(unit, OP_DIVIDE, LLVMTypeOf(inst), args, COUNT(args)));
}

void pass_guard_divisions(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn))
            FOR_EACH_INST(inst, fn)
                guard_division(unit, inst);
}
