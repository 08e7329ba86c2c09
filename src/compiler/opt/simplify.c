/* LLVM's own scalar optimisations. Those that thread jumps, widen counters or copy code into
 * predecessors are left out, since they turn values that are uniform or contiguous across
 * work-items into ones that are not. Needs: checks. */
#include "compiler/edit/define_undef.h"
#include "compiler/edit/instcombine.h"
#include "compiler/edit/isolate_loops.h"
#include "compiler/edit/loops.h"
#include "compiler/opt/passes.h"

enum { MAX_REASSOCIATED_TERMS = 256 };

static bool builds_structs(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAInsertValueInst(inst))
            return true;
    return false;
}

void pass_remove_dead_code(struct unit *unit)
{
    ir_run(&unit->ir, unit->fn, "instsimplify,dce");
    /* Sub-groups need the vector path, which holds no struct inside another. */
    if (unit_has_fixed_lanes(unit) && builds_structs(unit->fn))
        instcombine_run(unit, unit->fn, "adce");
}

void pass_simplify(struct unit *unit)
{
    ir_run(&unit->ir, unit->fn, "early-cse,sccp,simplifycfg");
    instcombine_run(unit, unit->fn, INSTCOMBINE_TIDY);
}

/* LLVM's `reassociate` moves a whole sum to its end, so that all its terms are live at once. */
static bool has_long_chain(LLVMValueRef fn)
{
    OWNED struct map terms = {0};
    uintptr_t most = 0;
    FOR_EACH_INST(inst, fn) {
        uintptr_t count = 0;
        for (unsigned i = 0; LLVMIsABinaryOperator(inst) && i < 2; i++) {
            LLVMValueRef operand = LLVMGetOperand(inst, i);
            bool is_link = LLVMGetInstructionOpcode(operand) == LLVMGetInstructionOpcode(inst) &&
                           ir_has_one_use(operand);
            count += is_link ? (uintptr_t)map_get(&terms, operand) : 1;
        }
        if (count)
            map_put(&terms, inst, (void *)count);
        most = MAX(most, count);
    }
    return most > MAX_REASSOCIATED_TERMS;
}

static bool is_masked_by_variable(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMAnd && !LLVMIsConstant(LLVMGetOperand(value, 1));
}

/* `reassociate` takes an or of disjoint bits for a sum, and would scatter the two halves of a
 * bitselect among the terms around it. It leaves an xor together. */
static void keep_bit_selects_whole(struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn) {
        if (ir_opcode(inst) != LLVMOr || !ir_is_sum(inst))
            continue;
        LLVMValueRef one = LLVMGetOperand(inst, 0), other = LLVMGetOperand(inst, 1);
        ir_before(ir, inst);
        if (is_masked_by_variable(one) && is_masked_by_variable(other))
            ir_replace(inst, ir_binary(ir, LLVMXor, one, other));
    }
}

void pass_reassociate(struct unit *unit)
{
    keep_bit_selects_whole(&unit->ir, unit->fn);
    if (!has_long_chain(unit->fn))
        ir_run(&unit->ir, unit->fn, "reassociate");
    ir_run(&unit->ir, unit->fn, "correlated-propagation,adce");
    isolate_loops_run(&unit->ir, unit->fn, "loop-mssa(licm)");
    instcombine_run(unit, unit->fn, INSTCOMBINE_TIDY);
    pass_define_undef(unit);
}

void pass_normalise_loops(struct unit *unit)
{
    loops_normalise(&unit->ir, unit->fn);
}
