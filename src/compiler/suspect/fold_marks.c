/* Drops the marks on finite constants, and the notices that can never be due, so that constants
 * fold as they do without the checks. Under fast maths that decides how a division is rounded.
 * Keeps: the control-flow graph. */
#include <math.h>

#include "compiler/ir/ops.h"
#include "compiler/suspect/passes.h"

enum { MAX_ROUNDS = 32 }; /* each folds one more link of a chain of constants */

static bool is_finite_constant(struct ir *ir, LLVMValueRef value)
{
    if (!LLVMIsAConstant(value))
        return false;
    for (unsigned c = 0; c < ir_component_count(LLVMTypeOf(value)); c++) {
        LLVMValueRef part = ir_component(ir, value, c);
        LLVMBool is_rounded;
        if (LLVMIsAConstantFP(part) && !isfinite(LLVMConstRealGetDouble(part, &is_rounded)))
            return false;
    }
    return true;
}

static bool fold_once(struct unit *unit)
{
    bool has_folded = false;
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        if (op == OP_NOTICE && LLVMIsNull(LLVMGetOperand(inst, NOTICE_MAY_BE_DUE))) {
            LLVMInstructionEraseFromParent(inst);
        } else if (op == OP_MADE &&
                   is_finite_constant(&unit->ir, LLVMGetOperand(inst, MADE_RESULT))) {
            ir_replace(inst, LLVMGetOperand(inst, MADE_RESULT));
            has_folded = true;
        }
    }
    return has_folded;
}

void pass_fold_marks(struct unit *unit)
{
    for (unsigned round = 0; round < MAX_ROUNDS && fold_once(unit); round++)
        ir_run(&unit->ir, unit->fn, "instsimplify");
}
