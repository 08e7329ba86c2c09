/* Drops the reports that the optimiser has shown to be idle. So go those about a copy whose value
 * has not become a constant: see instrument_copies.c.
 * Needs: a simplified kernel. Keeps: the control-flow graph. */
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"

static bool is_idle(const struct unit *unit, LLVMValueRef report)
{
    enum misuse what = (enum misuse)unit->sites.items[op_constant(report, MISUSE_SITE)].misuse.what;
    return LLVMIsNull(LLVMGetOperand(report, MISUSE_CONDITION)) ||
           (misuse_kind(what) == KIND_UNWAITED_COPY &&
            !LLVMIsAConstant(LLVMGetOperand(report, MISUSE_VALUE)));
}

void pass_prune_misuses(struct unit *unit)
{
    bool has_pruned = false;
    unit->has_misuses = false;
    FOR_EACH_INST(inst, unit->fn) {
        if (op_of(inst) != OP_MISUSE)
            continue;
        bool goes = is_idle(unit, inst);
        if (goes)
            LLVMInstructionEraseFromParent(inst);
        has_pruned |= goes;
        unit->has_misuses |= !goes;
    }
    if (has_pruned && !unit->is_unoptimised)
        ir_run(&unit->ir, unit->fn, "adce");
}
