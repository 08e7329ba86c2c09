/* Notes what inlining would lose: the operands of each built-in that can make a NaN or an infinity,
 * the colours that go to images, and which instructions are the library's.
 * Needs: Clang's IR, with the library linked. Keeps: the control-flow graph. */
#include <string.h>

#include "compiler/suspect/operations.h"
#include "compiler/suspect/passes.h"

/* Those whose results are copies, or come from other work-items or from memory. The trace goes
 * through their code instead. A name here is a prefix. */
static const char *const transparent[] = {
    "fmin",      "fmax",       "min",      "max",   "clamp", "select",
    "bitselect", "shuffle",    "fabs",     "vload", "nan",   "read_image",
    "sub_group", "work_group", "copysign", "atom",  "intel_"};

static bool can_make_nan(const struct operation *call)
{
    const struct note_operation *note = &call->note;
    if (note->result.kind != NUMBER_REAL)
        return false;
    if (text_has_prefix(note->name, "convert_"))
        return operation_can_overflow(note);
    return !operation_has_prefix(call, transparent, COUNT(transparent));
}

static void mark_call(struct unit *unit, LLVMValueRef inst)
{
    struct operation operation;
    if (is_builtin_call(unit, inst, "write_image")) {
        LLVMValueRef colour = LLVMGetOperand(inst, ir_operand_count(inst) - 1);
        ir_before(&unit->ir, inst);
        if (ir_real_bits(LLVMTypeOf(colour)))
            op_build(unit, OP_PAINT, unit->ir.none, &colour, 1);
    } else if (is_builtin_call(unit, inst, "") && operation_read(unit, inst, &operation) &&
               can_make_nan(&operation)) {
        operation_mark(unit, inst, &operation);
    }
}

/* The conversion in vstore_half is the program's own, and gets its line when it is inlined. */
static void mark_library(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    LLVMMetadataRef mark = LLVMMDNodeInContext2(ir->context, NULL, 0);
    bool converts = strstr(ir_name(fn), "vstore");
    FOR_EACH_INST(inst, fn) {
        if (ir_real_bits(LLVMTypeOf(inst)))
            ir_set_metadata(ir, inst, LIBRARY_MARK, mark);
        if (converts)
            mark_call(unit, inst);
    }
}

void pass_mark_builtins(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (LLVMIsDeclaration(fn))
            continue;
        if (unit_is_library(unit, fn))
            mark_library(unit, fn);
        else
            FOR_EACH_INST(inst, fn)
                mark_call(unit, inst);
    }
}
