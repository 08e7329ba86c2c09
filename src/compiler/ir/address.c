#include "compiler/ir/address.h"

struct gep_sum gep_decompose(const struct ir *ir, LLVMValueRef gep)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir->module);
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    struct gep_sum sum = {0};
    for (unsigned i = 1; i < ir_operand_count(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        int64_t number = 0;
        bool is_constant = ir_is_constant_int(index, &number);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            sum.constant += LLVMOffsetOfElement(layout, type, (unsigned)number);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)number);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        uint64_t stride_bytes = LLVMABISizeOfType(layout, type);
        if (is_constant)
            sum.constant += (uint64_t)number * stride_bytes;
        else
            ARRAY_PUSH(&sum.terms, (struct gep_term){index, stride_bytes});
    }
    return sum;
}

bool gep_is_constant(const struct ir *ir, LLVMValueRef gep, uint64_t *offset)
{
    OWNED struct gep_sum sum = gep_decompose(ir, gep);
    *offset = sum.constant;
    return sum.terms.count == 0;
}

static LLVMAttributeRef param_attribute(LLVMValueRef param, const char *name)
{
    LLVMValueRef fn = LLVMGetParamParent(param);
    unsigned index = 0;
    while (LLVMGetParam(fn, index) != param)
        index++;
    return LLVMGetEnumAttributeAtIndex(fn, index + 1, ir_attribute_kind(name));
}

LLVMTypeRef param_by_value_type(LLVMValueRef value)
{
    LLVMAttributeRef by_value = LLVMIsAArgument(value) ? param_attribute(value, "byval") : NULL;
    return by_value ? LLVMGetTypeAttributeValue(by_value) : NULL;
}

unsigned param_target_alignment(LLVMValueRef param)
{
    LLVMAttributeRef alignment = param_attribute(param, "align");
    return alignment ? (unsigned)LLVMGetEnumAttributeValue(alignment) : 1;
}

uint64_t variable_bytes(const struct ir *ir, LLVMValueRef variable)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir->module);
    if (!LLVMIsAAllocaInst(variable))
        return LLVMABISizeOfType(layout, LLVMIsAArgument(variable)
                                             ? param_by_value_type(variable)
                                             : LLVMGlobalGetValueType(variable));
    int64_t count = 0; /* of an array whose length is not constant, which OpenCL C forbids */
    ir_is_constant_int(LLVMGetOperand(variable, 0), &count);
    return (uint64_t)count * LLVMABISizeOfType(layout, LLVMGetAllocatedType(variable));
}

bool constant_names_variable(LLVMValueRef value)
{
    if (!LLVMIsAConstant(value) || LLVMIsAGlobalValue(value))
        return LLVMIsAGlobalVariable(value);
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (constant_names_variable(LLVMGetOperand(value, i)))
            return true;
    return false;
}

static unsigned zeros_within(LLVMValueRef value, unsigned depth)
{
    int64_t number;
    if (ir_is_constant_int(value, &number))
        return ir_trailing_zeros((uint64_t)number);
    LLVMOpcode opcode = depth ? LLVMGetInstructionOpcode(value) : 0;
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return zeros_within(LLVMGetOperand(value, 0), depth);
    if (!opcode || !LLVMIsABinaryOperator(value))
        return 0;
    unsigned left = zeros_within(LLVMGetOperand(value, 0), depth - 1);
    if (opcode == LLVMShl && ir_is_constant_int(LLVMGetOperand(value, 1), &number))
        return MIN(left + (unsigned)(number & 63), 64);
    unsigned right = zeros_within(LLVMGetOperand(value, 1), depth - 1);
    switch (opcode) {
    case LLVMMul:
        return MIN(left + right, 64);
    case LLVMAnd:
        return MAX(left, right);
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMXor:
        return MIN(left, right);
    default:
        return 0;
    }
}

unsigned known_zeros(LLVMValueRef value)
{
    return zeros_within(value, 6);
}
