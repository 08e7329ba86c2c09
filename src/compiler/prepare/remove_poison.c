/* Removes the sources of poison from every function, before LLVM simplifies anything. LLVM may take
 * a poisoned index to be in bounds, turn a pointer made from it into null, or delete the code
 * around a branch on it. So the result of each such instruction becomes some ordinary value, and
 * promises that a faulty program could break are dropped.
 * Needs: Clang's IR, with the library linked. Keeps: the control-flow graph. */

#include "compiler/edit/fast_math.h"
#include "compiler/ir/routine.h"
#include "compiler/prepare/passes.h"

static const char *const promising_metadata[] = {
    "range", "noundef", "nonnull", "align", "nofpclass", "dereferenceable", "invariant.load"};

static const char *const promising_attributes[] = {"range", "noundef", "nonnull", "nofpclass",
                                                   "dereferenceable"};

static void drop_metadata(struct ir *ir, LLVMValueRef load)
{
    for (size_t i = 0; i < COUNT(promising_metadata); i++) {
        const char *name = promising_metadata[i];
        LLVMSetMetadata(load, ir_metadata_kind(ir, name), NULL);
    }
}

/* From the result and the parameters of a function or a call. */
static void drop_attributes(LLVMValueRef owner)
{
    bool is_call = LLVMIsACallInst(owner);
    unsigned count = is_call ? ir_operand_count(owner) : LLVMCountParams(owner);
    for (size_t i = 0; i < COUNT(promising_attributes); i++) {
        const char *name = promising_attributes[i];
        unsigned kind = ir_attribute_kind(name);
        for (unsigned index = LLVMAttributeReturnIndex; index <= count; index++)
            (is_call ? LLVMRemoveCallSiteEnumAttribute
                     : LLVMRemoveEnumAttributeAtIndex)(owner, index, kind);
    }
}

/* OpenCL C masks the count itself. SPIR-V leaves the result of a longer shift unspecified. */
static void mask_shift_count(struct ir *ir, LLVMValueRef shift)
{
    LLVMValueRef count = LLVMGetOperand(shift, 1);
    unsigned bits = ir_int_bits(ir_component_type(LLVMTypeOf(count), 0));
    bool is_masked = ir_opcode(count) == LLVMAnd &&
                     LLVMGetOperand(count, 1) == ir_int(LLVMTypeOf(count), bits - 1);
    if (is_masked || (bits & (bits - 1)))
        return;
    ir_before(ir, shift);
    LLVMSetOperand(shift, 1, ir_binary_int(ir, LLVMAnd, count, bits - 1));
}

/* The second operand of each says that zero, or the lowest integer, gives poison. */
static bool has_poison_switch(LLVMValueRef inst)
{
    return ir_is_intrinsic(inst, "llvm.cttz") || ir_is_intrinsic(inst, "llvm.ctlz") ||
           ir_is_intrinsic(inst, "llvm.abs");
}

static void remove_poison(struct ir *ir, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    ir_drop_poison_flags(inst);
    if (opcode == LLVMLoad)
        drop_metadata(ir, inst);
    if (opcode == LLVMCall)
        drop_attributes(inst);
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
        mask_shift_count(ir, inst);
    if (has_poison_switch(inst))
        LLVMSetOperand(inst, 1, ir_int(ir->i1, 0));
    /* Programs that are built with fast maths still start a search for a minimum at INFINITY. */
    fast_math_drop(ir, inst, LLVMFastMathNoNaNs | LLVMFastMathNoInfs);
}

void pass_remove_poison(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (!LLVMGetIntrinsicID(fn))
            drop_attributes(fn);
        if (!LLVMIsDeclaration(fn))
            FOR_EACH_INST(inst, fn)
                remove_poison(&unit->ir, inst);
    }
}
