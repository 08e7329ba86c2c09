/* Checks `v[i]` on a vector, which Clang allows. It is arithmetic to LLVM, and gives poison when
 * `i` is past the end. A bad subscript instead leads to the same access of an array that stands in
 * for the vector. That fails its check like any other: a read gives zero, and a write is dropped.
 * In SPIR-V that is no fault, since its producer may have moved a subscript ahead of its test.
 * A read of shared memory is also narrowed to its component.
 * Needs: IR as the front end left it. */

#include "compiler/checks/passes.h"
#include "compiler/ir/ir.h"

static bool is_surely_below(LLVMValueRef index, unsigned count)
{
    int64_t most;
    while (LLVMIsAZExtInst(index))
        index = LLVMGetOperand(index, 0);
    return ir_is_constant_int(ir_opcode(index) == LLVMAnd ? LLVMGetOperand(index, 1) : index,
                              &most) &&
           (uint64_t)most < count;
}

/* The variable that a vector was loaded from. */
static const char *name_of(LLVMValueRef vector)
{
    if (LLVMIsAShuffleVectorInst(vector)) /* three components are loaded as four */
        vector = LLVMGetOperand(vector, 0);
    LLVMValueRef from = LLVMIsALoadInst(vector) ? LLVMGetOperand(vector, 0) : NULL;
    return LLVMIsAAllocaInst(from) && *ir_name(from) ? ir_name(from) : "vector";
}

/* Makes the access of `inst` in the stand-in. Returns what it reads, if anything. */
static LLVMValueRef access_stand_in(struct ir *ir, LLVMValueRef inst, LLVMValueRef index)
{
    LLVMValueRef vector = LLVMGetOperand(inst, 0);
    LLVMTypeRef component = LLVMGetElementType(LLVMTypeOf(vector));
    LLVMValueRef stand_in =
        ir_variable(ir, LLVMArrayType2(component, LLVMGetVectorSize(LLVMTypeOf(vector))));
    ir_rename(stand_in, "%s.", name_of(vector)); /* reports cut LLVM's suffixes at the dot */
    LLVMValueRef place = LLVMBuildGEP2(ir->builder, component, stand_in, &index, 1, "");
    if (LLVMIsAExtractElementInst(inst))
        return LLVMBuildLoad2(ir->builder, component, place, "");
    LLVMBuildStore(ir->builder, LLVMGetOperand(inst, 1), place);
    return NULL;
}

/* Whether Clang made it of an assignment: a load, the insertion and a store. Those three are
 * guarded together, so that pass_narrow_vector_stores() still finds them side by side. */
static bool is_assignment(LLVMValueRef inst)
{
    LLVMValueRef load = LLVMGetPreviousInstruction(inst), store = LLVMGetNextInstruction(inst);
    return LLVMIsAInsertElementInst(inst) && LLVMIsALoadInst(load) && LLVMIsAStoreInst(store) &&
           LLVMGetOperand(inst, 0) == load && LLVMGetOperand(store, 0) == inst &&
           ir_has_one_use(load) && ir_has_one_use(inst);
}

static void guard(struct ir *ir, LLVMValueRef inst, LLVMValueRef index, unsigned count,
                  bool is_fault)
{
    bool is_whole = is_assignment(inst);
    LLVMValueRef first = is_whole ? LLVMGetPreviousInstruction(inst) : inst;
    LLVMValueRef next = LLVMGetNextInstruction(is_whole ? LLVMGetNextInstruction(inst) : inst);
    ir_split_before(ir, first);
    LLVMBasicBlockRef before = ir_here(ir), after = ir_split_before(ir, next), usual = ir_here(ir);
    LLVMBuildBr(ir->builder, after);
    LLVMBasicBlockRef past_end = ir_new_block(ir, "past_end");
    ir_before(ir, inst);
    ir_at_end(ir, before);
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntULT, index, count), usual, past_end);
    ir_at_end(ir, past_end);
    LLVMValueRef read =
        is_fault ? access_stand_in(ir, inst, index) : LLVMConstNull(LLVMTypeOf(inst));
    LLVMBuildBr(ir->builder, after);
    if (is_whole)
        return;
    ir_before(ir, next);
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(inst), "");
    LLVMReplaceAllUsesWith(inst, phi);
    LLVMValueRef otherwise = LLVMIsAInsertElementInst(inst) ? LLVMGetOperand(inst, 0) : read;
    ir_add_incoming(phi, inst, usual);
    ir_add_incoming(phi, otherwise, past_end);
}

static bool is_first_three(LLVMValueRef shuffle)
{
    return LLVMGetNumMaskElements(shuffle) == 3 && LLVMGetMaskValue(shuffle, 0) == 0 &&
           LLVMGetMaskValue(shuffle, 1) == 1 && LLVMGetMaskValue(shuffle, 2) == 2 &&
           LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(shuffle, 0))) >= 3;
}

/* Clang loads the whole vector, whose other components other work-items may be writing. C leaves
 * open whether that comes before the subscript is worked out, so the load may move. */
static void narrow_read(struct ir *ir, LLVMValueRef inst, LLVMValueRef index)
{
    LLVMValueRef vector = LLVMGetOperand(inst, 0), load = vector;
    if (LLVMIsAShuffleVectorInst(vector) && is_first_three(vector))
        load = LLVMGetOperand(vector, 0);
    if (!LLVMIsALoadInst(load) || !ir_has_one_use(load) || !ir_has_one_use(vector) ||
        ir_space(LLVMGetOperand(load, 0)) == SPACE_PRIVATE)
        return;
    ir_before(ir, inst);
    LLVMTypeRef type = LLVMTypeOf(inst);
    LLVMValueRef place = LLVMBuildGEP2(ir->builder, type, LLVMGetOperand(load, 0), &index, 1, "");
    LLVMValueRef narrow = LLVMBuildLoad2(ir->builder, type, place, "");
    LLVMSetAlignment(narrow, MIN(LLVMGetAlignment(narrow), LLVMGetAlignment(load)));
    LLVMSetVolatile(narrow, LLVMGetVolatile(load));
    ir_replace(inst, narrow);
    if (vector != load)
        LLVMInstructionEraseFromParent(vector);
    LLVMInstructionEraseFromParent(load);
}

static void check_function(struct ir *ir, LLVMValueRef fn, bool is_as_written)
{
    OWNED value_list subscripts = {0};
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAExtractElementInst(inst) || LLVMIsAInsertElementInst(inst))
            ARRAY_PUSH(&subscripts, inst);
    ARRAY_FOR_EACH(inst, &subscripts) {
        LLVMValueRef index = LLVMGetOperand(*inst, ir_operand_count(*inst) - 1);
        unsigned count = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(*inst, 0)));
        if (!is_surely_below(index, count))
            guard(ir, *inst, index, count, is_as_written);
        if (is_as_written && LLVMIsAExtractElementInst(*inst) && !LLVMIsAConstant(index))
            narrow_read(ir, *inst, index);
    }
}

void pass_check_subscripts(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn) && !unit_is_library(unit, fn))
            check_function(&unit->ir, fn, !unit_is_from_spirv(unit));
}
