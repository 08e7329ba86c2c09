/* Notes what inlining and SSA form would lose: which
 * instructions are the programmer's own, and the calls of shadow/calls.h. Needs: Clang's IR, with
 * the library linked. Keeps: the control-flow graph. */
#include "compiler/shadow/calls.h"
#include "compiler/shadow/passes.h"

#define SOURCE_MARK "belay.source"

bool is_from_source(const struct ir *ir, LLVMValueRef inst)
{
    return LLVMGetMetadata(inst, ir_metadata_kind(ir, SOURCE_MARK));
}

static void mark_values(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    LLVMMetadataRef mark = LLVMMDNodeInContext2(ir->context, NULL, 0);
    FOR_EACH_INST(inst, fn)
        if (LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || LLVMIsATerminatorInst(inst))
            ir_set_metadata(ir, inst, SOURCE_MARK, mark);
}

void pass_mark_source(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (LLVMIsDeclaration(fn) || unit_is_library(unit, fn))
            continue;
        if (unit_has(unit, VARIANT_UNINITIALIZED))
            mark_values(unit, fn);
        FOR_EACH_INST(inst, fn)
            calls_mark(unit, inst);
    }
}
