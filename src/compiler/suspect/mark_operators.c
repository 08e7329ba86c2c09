/* Marks the program's operators and casts that can make a NaN or an infinity, so that each keeps
 * its line and its operands through the optimiser, and gives every mark a site. It comes after the
 * rounding is settled, which a further use of a product would change.
 * Needs: a flattened kernel with marked built-ins. Keeps: the control-flow graph. */
#include "compiler/suspect/operations.h"
#include "compiler/suspect/passes.h"

static bool can_make_nan(const struct note_operation *note)
{
    if (note->result.kind != NUMBER_REAL || note->notation == NOTATION_CALL)
        return false;
    return note->notation != NOTATION_CAST || operation_can_overflow(note);
}

static void give_site(struct unit *unit, LLVMValueRef mark)
{
    unsigned site = unit_add_site(unit, mark, SITE_ARITHMETIC);
    unit->sites.items[site].detail = op_constant(mark, MADE_SITE);
    LLVMSetOperand(mark, MADE_SITE, ir_i32(&unit->ir, site));
}

void pass_mark_operators(struct unit *unit)
{
    unsigned library = ir_metadata_kind(&unit->ir, LIBRARY_MARK);
    struct operation operation;
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_MADE)
            give_site(unit, inst);
        else if (!LLVMGetMetadata(inst, library) && operation_read(unit, inst, &operation) &&
                 can_make_nan(&operation.note))
            give_site(unit, operation_mark(unit, inst, &operation));
}
