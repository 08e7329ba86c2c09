/* Lowers printf, so that no later pass meets a variadic call. Each argument is stored with its own
 * type, which lets the host survive a format that does not match. Keeps: the control-flow graph. */
#include "compiler/front/printf.h"

#include <llvm-c/DebugInfo.h>
#include <stdbool.h>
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

static void store_at(LLVMBuilderRef builder, LLVMValueRef value, LLVMValueRef block,
                     unsigned offset)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(value));
    LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
    LLVMValueRef address =
        LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), block, &index, 1, "");
    LLVMSetAlignment(LLVMBuildStore(builder, value, address), PRINTF_ARG_ALIGNMENT);
}

static void pack(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef block)
{
    LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(call)));
    unsigned offset = 0;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        struct printf_arg arg = describe(call, i);
        uint64_t header = 0;
        memcpy(&header, &arg, sizeof arg);
        store_at(builder, LLVMConstInt(word, header, false), block, offset);

        LLVMValueRef value = LLVMGetOperand(call, i);
        if (arg.item_class == PRINTF_POINTER)
            value = LLVMBuildPtrToInt(builder, value, word, "");
        if (arg.item_class != PRINTF_OTHER)
            store_at(builder, value, block, offset + (unsigned)sizeof arg);
        offset += packed_bytes(arg);
    }
}

static void lower_call(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef primitive)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    unsigned size_bytes = 0;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        size_bytes += packed_bytes(describe(call, i));

    LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(call));
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(caller)));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMTypeRef block_type = LLVMArrayType2(LLVMInt8TypeInContext(context), MAX(size_bytes, 1));
    LLVMValueRef block = LLVMBuildAlloca(builder, block_type, "printf.args");
    LLVMSetAlignment(block, PRINTF_ARG_ALIGNMENT);

    LLVMPositionBuilderBefore(builder, call);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(call));
    pack(builder, call, block);
    LLVMValueRef args[] = {
        LLVMBuildPointerCast(builder, LLVMGetOperand(call, 0),
                             LLVMPointerTypeInContext(context, SPACE_CONSTANT), ""),
        block,
        LLVMConstInt(LLVMInt32TypeInContext(context), size_bytes, false),
    };
    LLVMValueRef lowered = LLVMBuildCall2(builder, LLVMGlobalGetValueType(primitive), primitive,
                                          args, COUNT(args), "");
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

static LLVMValueRef declare_primitive(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef int32 = LLVMInt32TypeInContext(context);
    LLVMTypeRef parameters[] = {LLVMPointerTypeInContext(context, SPACE_CONSTANT),
                                LLVMPointerTypeInContext(context, 0), int32};
    LLVMValueRef primitive = LLVMAddFunction(
        module, "__belay_printf", LLVMFunctionType(int32, parameters, COUNT(parameters), false));
    LLVMSetFunctionCallConv(primitive, LLVMSPIRFUNCCallConv);
    return primitive;
}

void printf_lower(LLVMModuleRef module)
{
    LLVMValueRef declaration = LLVMGetNamedFunction(module, "printf");
    if (!declaration || !LLVMIsDeclaration(declaration))
        return;
    LLVMValueRef primitive = declare_primitive(module);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMUseRef use = LLVMGetFirstUse(declaration); use;) {
        LLVMValueRef user = LLVMGetUser(use);
        use = LLVMGetNextUse(use);
        if (is_proper_call(user, declaration))
            lower_call(builder, user, primitive);
    }
    LLVMDisposeBuilder(builder);
    if (!LLVMGetFirstUse(declaration))
        LLVMDeleteFunction(declaration);
}
