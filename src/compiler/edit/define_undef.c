#include "compiler/edit/define_undef.h"

#include "compiler/ir/ops.h"

/* Poison in a vector that is being put together is filling, which an unset variable never is. */
static bool is_filling(LLVMValueRef inst, unsigned index)
{
    return (LLVMIsAShuffleVectorInst(inst) || (LLVMIsAInsertElementInst(inst) && index == 0)) &&
           LLVMIsPoison(LLVMGetOperand(inst, index));
}

/* A launch that is proved safe runs the vendor's own build, in which an unset variable may hold
 * anything. So no proof may know that an unset integer is zero. */
static LLVMValueRef build_zero(struct unit *unit, LLVMValueRef fn, LLVMTypeRef type)
{
    struct ir *ir = &unit->ir;
    if (!unit->is_portable || !ir_int_bits(ir_is_vector(type) ? LLVMGetElementType(type) : type))
        return LLVMConstNull(type);
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)));
    return op_build(unit, OP_UNSET, type, (LLVMValueRef[]){ir_i32(ir, 0)}, 1);
}

static void define_operands(struct unit *unit, LLVMValueRef fn, LLVMValueRef inst)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (LLVMIsUndef(operand) && !is_filling(inst, i))
            LLVMSetOperand(inst, i, build_zero(unit, fn, LLVMTypeOf(operand)));
    }
}

static void freeze(struct ir *ir, LLVMValueRef inst)
{
    LLVMUseRef use = LLVMGetFirstUse(inst);
    if (!use || (LLVMIsAFreezeInst(LLVMGetUser(use)) && !LLVMGetNextUse(use)))
        return;
    ir_before(ir, ir_point_after(inst));
    LLVMValueRef frozen = LLVMBuildFreeze(ir->builder, inst, "");
    LLVMReplaceAllUsesWith(inst, frozen);
    LLVMSetOperand(frozen, 0, inst);
}

/* The fourth component of a vector of three is poison, and would spoil all bits of a cast. */
static bool is_cast_of_padding(LLVMValueRef inst)
{
    LLVMValueRef shuffle = LLVMIsABitCastInst(inst) ? LLVMGetOperand(inst, 0) : NULL;
    return LLVMIsAShuffleVectorInst(shuffle) &&
           LLVMGetMaskValue(shuffle, LLVMGetNumMaskElements(shuffle) - 1) < 0;
}

void define_undef_in(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    FOR_EACH_INST(inst, fn) {
        define_operands(unit, fn, inst);
        if (LLVMIsAFPToSIInst(inst) || LLVMIsAFPToUIInst(inst)) {
            freeze(ir, inst);
        } else if (is_cast_of_padding(inst)) {
            ir_before(ir, inst);
            LLVMSetOperand(inst, 0, LLVMBuildFreeze(ir->builder, LLVMGetOperand(inst, 0), ""));
        } else if (LLVMIsAUnreachableInst(inst) && fn == unit->fn) {
            ir_before(ir, inst);
            ir_replace(inst, LLVMBuildRetVoid(ir->builder));
        }
    }
}

void pass_define_undef(struct unit *unit)
{
    define_undef_in(unit, unit->fn);
}
