/* Reports a subscript that leaves an array inside a struct, or a row of an array, and is then
 * accessed. The other checks see only the whole object. An address that is merely taken may be one
 * past the end, and a pointer may be meant to run through all the rows, so neither counts. Nor does
 * SPIR-V, whose producer may have moved or merged subscripts.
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

void pass_instrument_subscripts(struct unit *unit)
{
    if (!unit_looks_for(unit, KIND_MEMBER_OVERRUN) || unit_is_from_spirv(unit))
        return;
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn) && !unit_is_library(unit, fn))
            FOR_EACH_INST(inst, fn)
                if (is_selection(inst))
                    instrument(unit, inst);
}
