/* Reports a subscript that leaves an array inside a struct, or a row of an array, and is then
 * accessed. The other checks see only the whole object. An address that is merely taken may be one
 * past the end, and a pointer may be meant to run through all the rows, so neither counts. Nor does
 * SPIR-V, whose producer may have moved or merged subscripts. An array inside a struct that is
 * passed to a function gets a mark, for follow_members.c.
 * Needs: IR as the front end left it. Keeps: the control-flow graph. */
#include <string.h>

#include "compiler/ir/address.h"
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"
#include "compiler/portable/mangled.h"

/* Whether it picks a member or an element of what its pointer points to. */
static bool is_selection(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) && ir_operand_count(value) == 3 &&
           LLVMIsNull(LLVMGetOperand(value, 1));
}

static bool is_access_through(LLVMValueRef user, LLVMValueRef pointer)
{
    struct signature signature;
    if (LLVMIsAStoreInst(user))
        return LLVMGetOperand(user, 1) == pointer;
    return LLVMIsALoadInst(user) || LLVMIsAMemIntrinsic(user) ||
           (mangled_read(ir_callee_name(user), &signature) &&
            text_has_prefix(signature.name, "atom"));
}

static bool is_accessed(LLVMValueRef pointer)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_selection(user) || LLVMIsAAddrSpaceCastInst(user) ? is_accessed(user)
                                                                 : is_access_through(user, pointer))
            return true;
    }
    return false;
}

static bool is_variable(LLVMValueRef value)
{
    return LLVMIsAAllocaInst(value) || LLVMIsAGlobalVariable(value) || param_by_value_type(value);
}

/* Clang leaves out the selection of a first member or row of a global variable, and of any member
 * of a union. */
static enum misuse misuse_within(LLVMValueRef array)
{
    if (LLVMIsAGetElementPtrInst(array)) {
        bool is_struct = LLVMGetTypeKind(LLVMGetGEPSourceElementType(array)) == LLVMStructTypeKind;
        return !is_struct ? MISUSE_ROW : is_selection(array) ? MISUSE_MEMBER : MISUSE_SUBSCRIPT;
    }
    return MISUSE_SUBSCRIPT;
}

/* An array that is declared with one element, or none, is meant to go on past its struct. */
static void instrument(struct unit *unit, LLVMValueRef gep)
{
    struct ir *ir = &unit->ir;
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    LLVMValueRef array = LLVMGetOperand(gep, 0), index = LLVMGetOperand(gep, 2);
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || LLVMGetArrayLength2(type) <= 1 ||
        (is_variable(array) && variable_bytes(ir, array) <= ir_store_bytes(ir, type)) ||
        !is_accessed(gep))
        return;
    uint64_t length = LLVMGetArrayLength2(type);
    ir_before(ir, gep);
    index = LLVMBuildSExt(ir->builder, index, ir->i64, "");
    misuse_build(unit, gep, (struct abi_misuse){misuse_within(array), .detail = length},
                 ir_compare_int(ir, LLVMIntUGE, index, (int64_t)length), index);
}

static bool is_passed(LLVMValueRef pointer)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)
                ? is_passed(user)
                : LLVMIsACallInst(user) && !is_access_through(user, pointer))
            return true;
    }
    return false;
}

static uint64_t number_bytes(const struct ir *ir, LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind || ir_is_vector(type))
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? 0 : ir_store_bytes(ir, type);
}

/* The array must give way to its elements: `&s.items` is a pointer to be cast. */
static void mark_member(struct unit *unit, LLVMValueRef gep)
{
    struct ir *ir = &unit->ir;
    LLVMTypeRef type =
        LLVMStructGetTypeAtIndex(LLVMGetGEPSourceElementType(gep),
                                 (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(gep, 2)));
    LLVMValueRef user = ir_has_one_use(gep) ? LLVMGetUser(LLVMGetFirstUse(gep)) : NULL;
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || LLVMGetArrayLength2(type) <= 1 ||
        !ir_store_bytes(ir, type) || !user || !is_selection(user) ||
        LLVMGetGEPSourceElementType(user) != type || !is_passed(gep))
        return;
    uint64_t length = LLVMGetArrayLength2(type);
    ir_before(ir, user);
    LLVMValueRef args[] = {gep,
                           ir_i64(ir, 0),
                           ir_i32(ir, MARK_MEMBER),
                           ir_i64(ir, length),
                           ir_i64(ir, ir_store_bytes(ir, type) / length),
                           ir_i64(ir, number_bytes(ir, type))};
    LLVMSetOperand(user, 0, op_build(unit, OP_MARK, LLVMTypeOf(gep), args, COUNT(args)));
    unit->has_marks = true;
}

static bool selects_member(LLVMValueRef value)
{
    return is_selection(value) &&
           LLVMGetTypeKind(LLVMGetGEPSourceElementType(value)) == LLVMStructTypeKind;
}

void pass_instrument_subscripts(struct unit *unit)
{
    if (!unit_looks_for(unit, KIND_MEMBER_OVERRUN) || unit_is_from_spirv(unit))
        return;
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (LLVMIsDeclaration(fn) || unit_is_library(unit, fn))
            continue;
        FOR_EACH_INST(inst, fn)
            if (is_selection(inst))
                instrument(unit, inst);
        FOR_EACH_INST(inst, fn)
            if (selects_member(inst))
                mark_member(unit, inst);
    }
}
