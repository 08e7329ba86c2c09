/* Changes the values that OpenCL leaves to the device, for --compare: those of an integer division
 * by zero or that overflows, and of a real that is converted to an integer too small for it. A
 * result that changes with them may differ between devices. With VARIANT_VARY_PADDING it
 * changes only the fourth component that is stored with a vector of three, which is otherwise zero.
 * Needs: IR whose divisions and conversions have not been made total yet, and that still has its
 * undefined values. Keeps: the control-flow graph. */
#include <string.h>

#include "compiler/edit/unspecified.h"
#include "compiler/prepare/passes.h"

static void vary(struct ir *ir, LLVMValueRef inst)
{
    enum { CHANGED_BITS = 0x55 };
    LLVMOpcode opcode = ir_opcode(inst);
    bool is_conversion = opcode == LLVMFPToSI || opcode == LLVMFPToUI;
    if (!is_conversion &&
        (!ir_is_division(opcode) || ir_is_harmless_divisor(LLVMGetOperand(inst, 1))))
        return;
    ir_before(ir, inst);
    LLVMValueRef is_bad =
        is_conversion
            ? is_unspecified_conversion(ir, LLVMGetOperand(inst, 0), "llvm.trunc",
                                        ir_int_bits(ir_component_type(LLVMTypeOf(inst), 0)),
                                        opcode == LLVMFPToSI)
            : is_unspecified_division(ir, inst);
    LLVMValueRef usual = ir_insert(ir, LLVMInstructionClone(inst));
    ir_replace(inst, ir_select(ir, is_bad, ir_binary_int(ir, LLVMXor, usual, CHANGED_BITS), usual));
}

enum { SPARE_LANE = 3 };

/* Clang stores a vector of three as one of four, whose last component is undefined. */
static bool has_spare_lane(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (!ir_is_vector(type) || LLVMGetVectorSize(type) != SPARE_LANE + 1)
        return false;
    if (LLVMIsAConstantVector(value))
        return LLVMIsUndef(LLVMGetAggregateElement(value, SPARE_LANE));
    return LLVMIsAShuffleVectorInst(value) && LLVMIsUndef(LLVMGetOperand(value, 1)) &&
           LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(value, 0))) == SPARE_LANE &&
           (unsigned)LLVMGetMaskValue(value, SPARE_LANE) >= SPARE_LANE;
}

static void fill_spare_lane(struct ir *ir, LLVMValueRef inst)
{
    if (!LLVMIsAStoreInst(inst) || !has_spare_lane(LLVMGetOperand(inst, 0)))
        return;
    LLVMValueRef vector = LLVMGetOperand(inst, 0);
    LLVMValueRef ones = LLVMConstAllOnes(LLVMGetElementType(LLVMTypeOf(vector)));
    ir_before(ir, inst);
    LLVMSetOperand(inst, 0, ir_with_component(ir, vector, SPARE_LANE, ones));
}

void pass_vary_unspecified(struct unit *unit)
{
    void (*change)(struct ir *, LLVMValueRef) =
        unit_has(unit, VARIANT_VARY_PADDING) ? fill_spare_lane : vary;
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        const char *name = ir_name(fn);
        bool is_plain_conversion = strstr(name, "convert_") && !strstr(name, "_sat");
        if (!LLVMIsDeclaration(fn) && (!unit_is_library(unit, fn) || is_plain_conversion))
            FOR_EACH_INST(inst, fn)
                change(&unit->ir, inst);
    }
}
