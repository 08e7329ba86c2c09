#include "compiler/edit/unspecified.h"

#include <math.h>

LLVMValueRef is_unspecified_division(struct ir *ir, LLVMValueRef inst)
{
    LLVMValueRef dividend = LLVMGetOperand(inst, 0), divisor = LLVMGetOperand(inst, 1);
    LLVMValueRef is_by_zero = ir_compare_int(ir, LLVMIntEQ, divisor, 0);
    if (ir_opcode(inst) == LLVMUDiv || ir_opcode(inst) == LLVMURem)
        return is_by_zero;
    int64_t least = INT64_MIN >> (-ir_int_bits(ir_component_type(LLVMTypeOf(inst), 0)) & 63);
    return ir_binary(ir, LLVMOr, is_by_zero,
                     ir_binary(ir, LLVMAnd, ir_compare_int(ir, LLVMIntEQ, dividend, least),
                               ir_compare_int(ir, LLVMIntEQ, divisor, -1)));
}

LLVMValueRef is_unspecified_conversion(struct ir *ir, LLVMValueRef real, const char *rounding,
                                       unsigned bits, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(real), wide = LLVMFloatTypeInContext(ir->context);
    /* A half cannot hold the limits. */
    if (ir_real_bits(type) < 32)
        real = LLVMBuildFPExt(
            ir->builder, real,
            ir_is_vector(type) ? LLVMVectorType(wide, LLVMGetVectorSize(type)) : wide, "");
    real = ir_intrinsic(ir, rounding, &real, 1);
    double limit = ldexp(1, (int)bits - is_signed);
    return ir_binary(ir, LLVMOr, ir_compare_real(ir, LLVMRealUGE, real, limit),
                     ir_compare_real(ir, LLVMRealOLT, real, is_signed ? -limit : 0));
}
