/* Turns private structs and arrays into SSA values where LLVM's SROA can, so that a pointer kept in
 * a struct keeps its origin. SROA deletes an access that it sees is out of bounds, so those are
 * hidden from it first. Private copies of constant data that are never changed give way to the
 * original. Needs: a flattened kernel. Keeps: every faulty access. */
#include "compiler/checks/passes.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

static bool is_derived_pointer(LLVMValueRef user)
{
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
           LLVMIsABitCastInst(user);
}

/* How many bytes `user` accesses through `pointer`; 0 if none, or if that is not constant. */
static uint64_t accessed_bytes(struct ir *ir, LLVMValueRef user, LLVMValueRef pointer)
{
    int64_t length;
    if (LLVMIsALoadInst(user))
        return ir_store_bytes(ir, LLVMTypeOf(user));
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
        return ir_store_bytes(ir, LLVMTypeOf(LLVMGetOperand(user, 0)));
    return LLVMIsAMemIntrinsic(user) && ir_is_constant_int(LLVMGetOperand(user, 2), &length)
               ? (uint64_t)length
               : 0;
}

static bool has_overrun(struct ir *ir, LLVMValueRef pointer, uint64_t offset, uint64_t size_bytes)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t step = 0, bytes = accessed_bytes(ir, user, pointer);
        if (bytes && (bytes > size_bytes || offset > size_bytes - bytes))
            return true;
        if (is_derived_pointer(user) &&
            (!LLVMIsAGetElementPtrInst(user) || gep_is_constant(ir, user, &step)) &&
            has_overrun(ir, user, offset + step, size_bytes))
            return true;
    }
    return false;
}

static void hide(struct unit *unit, LLVMValueRef alloca)
{
    struct ir *ir = &unit->ir;
    ir_before(ir, ir_point_after(alloca));
    LLVMValueRef zero = ir_i64(ir, 0);
    LLVMValueRef hidden = ir_offset(ir, alloca, op_build(unit, OP_OPAQUE, ir->i64, &zero, 1));
    LLVMReplaceAllUsesWith(alloca, hidden);
    LLVMSetOperand(hidden, 0, alloca);
}

/* Whether nothing is written through `pointer` but by one copy, which is left in `copy`. */
static bool is_only_copied_to(LLVMValueRef pointer, LLVMValueRef *copy)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == pointer) {
            if (*copy)
                return false;
            *copy = user;
        } else if (is_derived_pointer(user) ? !is_only_copied_to(user, copy)
                                            : !LLVMIsALoadInst(user) && !LLVMIsAMemCpyInst(user)) {
            return false;
        }
    }
    return true;
}

static bool forward_constant_copy(struct ir *ir, LLVMValueRef alloca)
{
    LLVMValueRef copy = NULL;
    if (!is_only_copied_to(alloca, &copy) || !copy || LLVMGetOperand(copy, 0) != alloca)
        return false;
    LLVMValueRef source = LLVMGetOperand(copy, 1);
    bool is_constant = LLVMIsAGlobalVariable(source) ? LLVMIsGlobalConstant(source)
                                                     : param_by_value_type(source) != NULL;
    uint64_t size_bytes = variable_bytes(ir, alloca);
    if (!is_constant || variable_bytes(ir, source) != size_bytes ||
        accessed_bytes(ir, copy, alloca) != size_bytes)
        return false;
    LLVMInstructionEraseFromParent(copy);
    ir_before(ir, alloca);
    ir_replace(alloca, LLVMBuildPointerCast(ir->builder, source, LLVMTypeOf(alloca), ""));
    return true;
}

/* All work-items share the bytes of a struct argument, so each gets a copy to write to. */
static void copy_struct_arguments(struct ir *ir, LLVMValueRef fn)
{
    for (LLVMValueRef param = LLVMGetFirstParam(fn); param; param = LLVMGetNextParam(param)) {
        if (!param_by_value_type(param))
            continue;
        ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)));
        LLVMValueRef copy =
            LLVMBuildAlloca(ir->builder, param_by_value_type(param), ir_name(param));
        LLVMReplaceAllUsesWith(param, copy);
        unsigned alignment = LLVMGetAlignment(copy);
        LLVMBuildMemCpy(ir->builder, copy, alignment, param, alignment,
                        ir_i64(ir, variable_bytes(ir, copy)));
    }
}

void pass_split_private(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    copy_struct_arguments(ir, unit->fn);
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        value_list allocas = {0};
        FOR_EACH_INST(inst, unit->fn)
            if (LLVMIsAAllocaInst(inst))
                ARRAY_PUSH(&allocas, inst);
        ARRAY_FOR_EACH(alloca, &allocas)
            if (has_overrun(ir, *alloca, 0, variable_bytes(ir, *alloca)))
                hide(unit, *alloca);
            else
                is_changed |= forward_constant_copy(ir, *alloca);
        ARRAY_FREE(&allocas);
    }
    ir_run(ir, unit->fn, "sroa<preserve-cfg>");
}
