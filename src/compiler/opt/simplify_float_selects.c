/* Makes choices between floating-point numbers cheaper than LLVM would. Needs: an optimised kernel.
 */
#include <math.h>

#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

enum { MAX_STUDIED = 32 }; /* instructions behind one operand */

static bool is_extreme(LLVMValueRef value)
{
    return ir_is_intrinsic(value, "llvm.minnum") || ir_is_intrinsic(value, "llvm.maxnum");
}

/* Whether it is never a NaN. `assumed` holds the phis on the way to it. */
static bool is_number(LLVMValueRef value, value_list *assumed, int *budget)
{
    if (LLVMIsAConstantFP(value)) {
        LLVMBool loses;
        return !isnan(LLVMConstRealGetDouble(value, &loses));
    }
    if (--*budget < 0)
        return false;
    if (is_extreme(value))
        return is_number(LLVMGetOperand(value, 0), assumed, budget) ||
               is_number(LLVMGetOperand(value, 1), assumed, budget);
    if (!ir_is_choice(value))
        return LLVMIsASIToFPInst(value) || LLVMIsAUIToFPInst(value);
    ARRAY_FOR_EACH(phi, assumed)
        if (*phi == value)
            return true;
    ARRAY_PUSH(assumed, value);
    bool are_all = true;
    for (unsigned i = LLVMIsASelectInst(value) != NULL; are_all && i < ir_operand_count(value); i++)
        are_all = is_number(LLVMGetOperand(value, i), assumed, budget);
    assumed->count--;
    return are_all;
}

/* fmin and fmax take three instructions, to pass over a NaN on either side. They take one where a
 * side is known to be a number, as a running maximum is. */
static void simplify_extremes(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    OWNED value_list assumed = {0};
    OWNED struct map numbers = {0}; /* the operand that is one, by instruction */
    FOR_EACH_INST(inst, unit->fn)
        for (unsigned i = 0; i < 2 && is_extreme(inst); i++) {
            int budget = MAX_STUDIED;
            if (map_get(&numbers, LLVMGetOperand(inst, i)) ||
                is_number(LLVMGetOperand(inst, i), &assumed, &budget))
                map_put(&numbers, inst, (void *)(uintptr_t)(i + 1));
        }
    FOR_EACH_INST(inst, unit->fn) {
        unsigned side = (unsigned)(uintptr_t)map_remove(&numbers, inst);
        if (!side--)
            continue;
        LLVMValueRef number = LLVMGetOperand(inst, side), other = LLVMGetOperand(inst, !side);
        ir_before(ir, inst);
        LLVMRealPredicate wins = ir_is_intrinsic(inst, "llvm.minnum") ? LLVMRealOLT : LLVMRealOGT;
        ir_replace(inst, ir_select(ir, LLVMBuildFCmp(ir->builder, wins, other, number, ""), other,
                                   number));
    }
}

/* LLVM turns a short branch into a select, unless its condition compares floating-point numbers, as
 * in `if (ok && d < best) best = d`. So such conditions are hidden while it runs. */
static void flatten_branches(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    bool has_any = false;
    FOR_EACH_BLOCK(block, unit->fn) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (!ir_is_conditional(branch) || !LLVMIsAFCmpInst(LLVMGetCondition(branch)))
            continue;
        op_wrap_condition(unit, OP_OPAQUE, branch);
        has_any = true;
    }
    if (!has_any)
        return;
    ir_run(ir, unit->fn, "simplifycfg");
    op_remove_opaque(unit->fn, ir->i1);
}

void pass_simplify_float_selects(struct unit *unit)
{
    flatten_branches(unit);
    simplify_extremes(unit);
}
