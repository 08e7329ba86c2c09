/* Notes what inlining and SSA form would lose: that each variable starts without a value, which
 * instructions are the programmer's own, and the calls of shadow/calls.h. Needs: Clang's IR, with
 * the library linked. Keeps: the control-flow graph. */
#include <string.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"
#include "compiler/shadow/calls.h"
#include "compiler/shadow/passes.h"
#include "compiler/shadow/tags.h"

#define SOURCE_MARK "belay.source"

bool is_from_source(const struct ir *ir, LLVMValueRef inst)
{
    return LLVMGetMetadata(inst, ir_metadata_kind(ir, SOURCE_MARK));
}

/* Such a variable is left alone, so that it can still give way to the constant that it copies. */
static bool has_initialiser(struct ir *ir, LLVMValueRef alloca)
{
    FOR_EACH_USE(use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t length;
        if (LLVMIsAMemIntrinsic(user) && LLVMIsAConstant(LLVMGetOperand(user, 1)) &&
            ir_is_constant_int(LLVMGetOperand(user, 2), &length) &&
            (uint64_t)length == variable_bytes(ir, alloca))
            return true;
    }
    return false;
}

static void mark_unset(struct unit *unit, LLVMValueRef alloca)
{
    struct ir *ir = &unit->ir;
    LLVMTypeRef type = LLVMGetAllocatedType(alloca);
    uint64_t size_bytes = variable_bytes(ir, alloca);
    /* A pointer that might be unset would no longer be known to point into one object. */
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind || size_bytes > MAX_SHADOW_PRIVATE_BYTES ||
        has_initialiser(ir, alloca))
        return;
    LLVMValueRef after = alloca, number = ir_i32(ir, unit->variable_names.count);
    while (LLVMIsAAllocaInst(after))
        after = LLVMGetNextInstruction(after);
    ir_before(ir, after);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    ARRAY_PUSH(&unit->variable_names, alloc_copy(ir_name(alloca), strcspn(ir_name(alloca), ".")));
    if (tags_fit(ir, type))
        LLVMSetAlignment(
            LLVMBuildStore(ir->builder, op_build(unit, OP_UNSET, type, &number, 1), alloca),
            LLVMGetAlignment(alloca));
    else
        LLVMBuildMemSet(ir->builder, alloca, op_build(unit, OP_UNSET, ir->i8, &number, 1),
                        ir_i64(ir, size_bytes), LLVMGetAlignment(alloca));
}

static void mark_values(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    LLVMMetadataRef mark = LLVMMDNodeInContext2(ir->context, NULL, 0);
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAAllocaInst(inst))
            mark_unset(unit, inst);
        else if (LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) ||
                 LLVMIsATerminatorInst(inst))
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
