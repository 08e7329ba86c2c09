#include "compiler/suspect/formulas.h"

#include "compiler/analysis/dependence.h"
#include "compiler/suspect/operations.h"

static enum formula formula_of_operation(const struct unit *unit, const struct step *step)
{
    static const char signs[] = "+-*/";
    struct note_operation note = operation_at_site(unit, step->detail);
    const char *sign = note.notation == NOTATION_OPERATOR ? strchr(signs, note.name[0]) : NULL;
    if (sign)
        return FORMULA_SUM + (unsigned)(sign - signs);
    return note.notation == NOTATION_FUSED ? FORMULA_FUSED : FORMULA_NOTED;
}

static bool is_never_written(const struct unit *unit, const value_list *writes,
                             const struct access *load)
{
    struct access write;
    ARRAY_FOR_EACH(inst, writes)
        if (access_read(*inst, &write) && dependence_may_share_object(unit, load, &write))
            return false;
    return true;
}

static enum formula formula_of_load(const struct steps *steps, const value_list *writes,
                                    LLVMValueRef load, LLVMValueRef before)
{
    const struct unit *unit = steps->unit;
    struct access access;
    access_read(load, &access);
    const struct object *object = unit_object(unit, access.handle);
    if (!object || object->home == HOME_PRIVATE || access_is_looked_up(unit, &access) ||
        !cfg_dominates(steps->cfg, cfg_block_of(steps->cfg, load),
                       cfg_block_of(steps->cfg, before)))
        return FORMULA_NOTED;
    if (is_never_written(unit, writes, &access))
        return FORMULA_LOAD;
    LLVMValueRef inst = load;
    while (inst && inst != before && !dependence_may_change(unit, inst, load))
        inst = LLVMGetNextInstruction(inst);
    return inst == before ? FORMULA_URGENT_LOAD : FORMULA_NOTED;
}

enum formula formula_choose(const struct steps *steps, const value_list *writes,
                            const struct step *step, LLVMValueRef before)
{
    LLVMValueRef value = step->piece.value;
    if (step->kind == STEP_CARRIED || !step->inputs.count)
        return FORMULA_NOTED;
    if (op_of(value) == OP_LOAD)
        return formula_of_load(steps, writes, value, before);
    if (step->kind == STEP_CHOSEN)
        return FORMULA_CHOICE;
    if (step->piece.bits < 32)
        return FORMULA_NOTED;
    if (step->kind == STEP_MADE)
        return formula_of_operation(steps->unit, step);
    return ir_opcode(value) == LLVMFNeg          ? FORMULA_NEGATION
           : ir_is_intrinsic(value, "llvm.fabs") ? FORMULA_MAGNITUDE
                                                 : FORMULA_NOTED;
}
