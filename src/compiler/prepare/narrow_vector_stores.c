/* Narrows `p->y = v` to the components that it names. Clang loads the whole vector and
 * stores it back, so that work-items which write different components of one vector would
 * undo each other. Needs: unoptimised IR. Keeps: the control-flow graph. */
#include "compiler/ir/ir.h"
#include "compiler/prepare/passes.h"

static bool is_shared_vector_load(LLVMValueRef value)
{
    return LLVMIsALoadInst(value) && ir_is_vector(LLVMTypeOf(value)) && ir_has_one_use(value) &&
           ir_space(LLVMGetOperand(value, 0)) != SPACE_PRIVATE;
}

static void store_component(struct ir *ir, LLVMValueRef store, LLVMValueRef index,
                            LLVMValueRef value)
{
    index = ir_resize(ir, index, ir->i64);
    LLVMValueRef address =
        LLVMBuildGEP2(ir->builder, LLVMTypeOf(value), LLVMGetOperand(store, 1), &index, 1, "");
    LLVMValueRef narrow = LLVMBuildStore(ir->builder, value, address);
    LLVMSetAlignment(narrow, MIN(LLVMGetAlignment(narrow), LLVMGetAlignment(store)));
    LLVMSetVolatile(narrow, LLVMGetVolatile(store));
}

/* Whether a shuffle leaves each component of its first operand in place or replaces it. */
static bool is_blend(LLVMValueRef shuffle)
{
    unsigned count = LLVMGetNumMaskElements(shuffle);
    if (LLVMTypeOf(shuffle) != LLVMTypeOf(LLVMGetOperand(shuffle, 0)) ||
        LLVMIsUndef(LLVMGetOperand(shuffle, 1)))
        return false;
    for (unsigned i = 0; i < count; i++)
        if (LLVMGetMaskValue(shuffle, i) != (int)i && LLVMGetMaskValue(shuffle, i) < (int)count)
            return false;
    return true;
}

static void narrow_store(struct ir *ir, LLVMValueRef store)
{
    LLVMValueRef merged = LLVMGetOperand(store, 0);
    bool is_insert = LLVMIsAInsertElementInst(merged);
    if (!(is_insert || (LLVMIsAShuffleVectorInst(merged) && is_blend(merged))) ||
        !ir_has_one_use(merged))
        return;
    LLVMValueRef old = LLVMGetOperand(merged, 0), fresh = LLVMGetOperand(merged, 1);
    if (!is_shared_vector_load(old) || LLVMGetOperand(old, 0) != LLVMGetOperand(store, 1) ||
        LLVMGetInstructionParent(old) != LLVMGetInstructionParent(store))
        return;
    for (LLVMValueRef between = old; between != store; between = LLVMGetNextInstruction(between))
        if (LLVMIsAStoreInst(between) || LLVMIsACallInst(between))
            return;
    ir_before(ir, store);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(merged));
    if (is_insert)
        store_component(ir, store, LLVMGetOperand(merged, 2), fresh);
    else
        for (unsigned i = 0; i < count; i++)
            if (LLVMGetMaskValue(merged, i) >= (int)count)
                store_component(
                    ir, store, ir_i32(ir, i),
                    ir_component(ir, fresh, (unsigned)LLVMGetMaskValue(merged, i) - count));
    LLVMInstructionEraseFromParent(store);
    LLVMInstructionEraseFromParent(merged);
    LLVMInstructionEraseFromParent(old);
}

void pass_narrow_vector_stores(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn)
        if (LLVMIsAStoreInst(inst))
            narrow_store(&unit->ir, inst);
}
