/* Lowers printf, so that no later pass meets a variadic call. Each argument is stored with its own
 * type, which lets the host survive a format that does not match. Keeps: the control-flow graph. */
#include "compiler/front/printf.h"

#include <string.h>

#include "compiler/ir/ir.h"
#include "program/printf_args.h"

static struct printf_arg describe(LLVMValueRef call, unsigned index)
{
    static const struct printf_arg other = {PRINTF_OTHER, 0, 0};
    unsigned byval = ir_attribute_kind("byval");
    if (LLVMGetCallSiteEnumAttribute(call, index + 1, byval))
        return other;

    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, index));
    uint32_t count = 1;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        count = LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
    }
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: {
        unsigned bits = LLVMGetIntTypeWidth(type);
        bool is_usual = bits == 8 || bits == 16 || bits == 32 || bits == 64;
        return is_usual ? (struct printf_arg){PRINTF_INTEGER, (uint16_t)(bits / 8), count} : other;
    }
    case LLVMHalfTypeKind:
        return (struct printf_arg){PRINTF_FLOAT, 2, count};
    case LLVMFloatTypeKind:
        return (struct printf_arg){PRINTF_FLOAT, 4, count};
    case LLVMDoubleTypeKind:
        return (struct printf_arg){PRINTF_FLOAT, 8, count};
    case LLVMPointerTypeKind:
        return count == 1 ? (struct printf_arg){PRINTF_POINTER, 8, 1} : other;
    default:
        return other;
    }
}

static unsigned packed_bytes(struct printf_arg arg)
{
    return (unsigned)sizeof arg + ROUND_UP(arg.item_bytes * arg.item_count, PRINTF_ARG_ALIGNMENT);
}

static void store_at(struct ir *ir, LLVMValueRef value, LLVMValueRef block, unsigned offset)
{
    LLVMSetAlignment(ir_store(ir, value, ir_offset(ir, block, ir_i64(ir, offset))),
                     PRINTF_ARG_ALIGNMENT);
}

static void pack(struct ir *ir, LLVMValueRef call, LLVMValueRef block)
{
    unsigned offset = 0;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        struct printf_arg arg = describe(call, i);
        uint64_t header = 0;
        memcpy(&header, &arg, sizeof arg);
        store_at(ir, ir_i64(ir, header), block, offset);

        LLVMValueRef value = LLVMGetOperand(call, i);
        if (arg.item_class == PRINTF_POINTER)
            value = LLVMBuildPtrToInt(ir->builder, value, ir->i64, "");
        if (arg.item_class != PRINTF_OTHER)
            store_at(ir, value, block, offset + (unsigned)sizeof arg);
        offset += packed_bytes(arg);
    }
}

static void lower_call(struct ir *ir, LLVMValueRef call, LLVMValueRef primitive)
{
    unsigned size_bytes = 0;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        size_bytes += packed_bytes(describe(call, i));

    ir_before(ir, call);
    LLVMValueRef block = ir_variable(ir, LLVMArrayType2(ir->i8, MAX(size_bytes, 1)));
    ir_rename(block, "printf.args");
    LLVMSetAlignment(block, PRINTF_ARG_ALIGNMENT);
    pack(ir, call, block);
    LLVMValueRef format = LLVMBuildPointerCast(ir->builder, LLVMGetOperand(call, 0),
                                               LLVMTypeOf(LLVMGetParam(primitive, 0)), "");
    LLVMValueRef lowered =
        ir_call(ir, primitive, (LLVMValueRef[]){format, block, ir_i32(ir, size_bytes)}, 3);
    LLVMSetInstructionCallConv(lowered, LLVMSPIRFUNCCallConv);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, lowered);
    LLVMInstructionEraseFromParent(call);
}

/* Programs for OpenCL C 1.1 declare printf themselves, and not always rightly. */
static bool is_proper_call(LLVMValueRef user, LLVMValueRef declaration)
{
    if (!LLVMIsACallInst(user) || LLVMGetCalledValue(user) != declaration ||
        LLVMGetNumArgOperands(user) == 0)
        return false;
    LLVMTypeRef result = LLVMTypeOf(user);
    return describe(user, 0).item_class == PRINTF_POINTER &&
           (!LLVMGetFirstUse(user) || result == LLVMInt32TypeInContext(LLVMGetTypeContext(result)));
}

void printf_lower(LLVMModuleRef module)
{
    LLVMValueRef declaration = LLVMGetNamedFunction(module, "printf");
    if (!declaration || !LLVMIsDeclaration(declaration))
        return;
    OWNED_BY(ir_close) struct ir ir = ir_open(module);
    LLVMTypeRef parameters[] = {LLVMPointerTypeInContext(ir.context, SPACE_CONSTANT), ir.ptr,
                                ir.i32};
    LLVMValueRef primitive = LLVMAddFunction(
        module, "__belay_printf", LLVMFunctionType(ir.i32, parameters, COUNT(parameters), false));
    LLVMSetFunctionCallConv(primitive, LLVMSPIRFUNCCallConv);
    for (LLVMUseRef use = LLVMGetFirstUse(declaration); use;) {
        LLVMValueRef user = LLVMGetUser(use);
        use = LLVMGetNextUse(use);
        if (is_proper_call(user, declaration))
            lower_call(&ir, user, primitive);
    }
    if (!LLVMGetFirstUse(declaration))
        LLVMDeleteFunction(declaration);
}
