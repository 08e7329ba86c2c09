#include "compiler/ir/ir.h"

#include <assert.h>
#include <string.h>

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "base/map.h"
#include "base/text.h"

struct ir ir_open(LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    return (struct ir){
        .context = context,
        .module = module,
        .builder = LLVMCreateBuilderInContext(context),
        .none = LLVMVoidTypeInContext(context),
        .i1 = LLVMInt1TypeInContext(context),
        .i8 = LLVMInt8TypeInContext(context),
        .i32 = LLVMInt32TypeInContext(context),
        .i64 = LLVMInt64TypeInContext(context),
        .ptr = LLVMPointerTypeInContext(context, 0),
    };
}

void ir_close(struct ir *ir)
{
    LLVMDisposeBuilder(ir->builder);
    LLVMDisposeTargetMachine(ir->machine);
}

void ir_run(struct ir *ir, LLVMValueRef fn, const char *passes)
{
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = fn ? LLVMRunPassesOnFunction(fn, passes, ir->machine, options)
                            : LLVMRunPasses(ir->module, passes, ir->machine, options);
    LLVMCantFail(error);
    LLVMDisposePassBuilderOptions(options);
}

LLVMOpcode ir_opcode(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

LLVMValueRef ir_following(LLVMValueRef inst)
{
    LLVMValueRef next = LLVMGetNextInstruction(inst);
    if (next)
        return next;
    LLVMBasicBlockRef block = LLVMGetNextBasicBlock(LLVMGetInstructionParent(inst));
    return block ? LLVMGetFirstInstruction(block) : NULL;
}

const char *ir_name(LLVMValueRef value)
{
    size_t length;
    return LLVMGetValueName2(value, &length);
}

const char *ir_callee_name(LLVMValueRef value)
{
    return LLVMIsACallInst(value) ? ir_name(LLVMGetCalledValue(value)) : "";
}

bool ir_is_intrinsic(LLVMValueRef value, const char *name)
{
    const char *callee = ir_callee_name(value);
    size_t length = strlen(name);
    return !strncmp(callee, name, length) && (!callee[length] || callee[length] == '.');
}

bool ir_is_constant_int(LLVMValueRef value, int64_t *number)
{
    unsigned bits = LLVMIsAConstantInt(value) ? ir_int_bits(LLVMTypeOf(value)) : 0;
    if (!bits || bits > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMIntPredicate ir_signed_predicate(LLVMIntPredicate predicate)
{
    bool is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
    return is_unsigned ? predicate + (LLVMIntSGT - LLVMIntUGT) : predicate;
}

bool ir_is_sum(LLVMValueRef value)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    return opcode == LLVMAdd || (opcode == LLVMOr && LLVMGetIsDisjoint(value));
}

bool ir_is_division(LLVMOpcode opcode)
{
    return opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMUDiv || opcode == LLVMURem;
}

bool ir_is_harmless_divisor(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    for (unsigned i = 0; LLVMIsAConstant(value) && i < ir_component_count(type); i++) {
        LLVMValueRef element = ir_is_vector(type) ? LLVMGetAggregateElement(value, i) : value;
        int64_t divisor;
        if (!element || !ir_is_constant_int(element, &divisor) || divisor == 0 || divisor == -1)
            return false;
    }
    return LLVMIsAConstant(value);
}

bool ir_has_one_use(LLVMValueRef value)
{
    return LLVMGetFirstUse(value) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

bool ir_is_conditional(LLVMValueRef inst)
{
    return LLVMIsABranchInst(inst) && LLVMIsConditional(inst);
}

bool ir_is_choice(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static void add_options(LLVMValueRef value, struct map *seen, value_list *options)
{
    if (!map_add(seen, value))
        return;
    if (!ir_is_choice(value) && !LLVMIsAFreezeInst(value))
        ARRAY_PUSH(options, value);
    else
        for (unsigned i = LLVMIsASelectInst(value) != NULL; i < ir_operand_count(value); i++)
            add_options(LLVMGetOperand(value, i), seen, options);
}

value_list ir_list_options(LLVMValueRef value)
{
    OWNED struct map seen = {0};
    value_list options = {0};
    add_options(value, &seen, &options);
    return options;
}

unsigned ir_attribute_kind(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

unsigned ir_metadata_kind(const struct ir *ir, const char *name)
{
    return LLVMGetMDKindIDInContext(ir->context, name, (unsigned)strlen(name));
}

bool ir_is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

enum space ir_space(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

bool ir_is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

unsigned ir_int_bits(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

unsigned ir_real_bits(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(ir_is_vector(type) ? LLVMGetElementType(type) : type);
    return kind == LLVMHalfTypeKind     ? 16
           : kind == LLVMFloatTypeKind  ? 32
           : kind == LLVMDoubleTypeKind ? 64
                                        : 0;
}

uint64_t ir_store_bytes(const struct ir *ir, LLVMTypeRef type)
{
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(ir->module), type);
}

unsigned ir_operand_count(LLVMValueRef inst)
{
    return LLVMIsACallInst(inst) ? LLVMGetNumArgOperands(inst) : (unsigned)LLVMGetNumOperands(inst);
}

LLVMValueRef ir_incoming(LLVMValueRef phi, LLVMBasicBlockRef from)
{
    unsigned entry = 0;
    while (LLVMGetIncomingBlock(phi, entry) != from)
        entry++;
    return LLVMGetIncomingValue(phi, entry);
}

unsigned ir_trailing_zeros(uint64_t number)
{
    return number ? (unsigned)__builtin_ctzll(number) : 64;
}

unsigned ir_component_count(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMVoidTypeKind:
        return 0;
    case LLVMVectorTypeKind:
        return LLVMGetVectorSize(type);
    case LLVMStructTypeKind:
        return LLVMCountStructElementTypes(type);
    default:
        return 1;
    }
}

static bool is_struct(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

LLVMTypeRef ir_member_type(LLVMTypeRef type, unsigned index)
{
    return is_struct(type) ? LLVMStructGetTypeAtIndex(type, index) : LLVMGetElementType(type);
}

LLVMTypeRef ir_component_type(LLVMTypeRef type, unsigned index)
{
    return is_struct(type) || ir_is_vector(type) ? ir_member_type(type, index) : type;
}

LLVMValueRef ir_int(LLVMTypeRef type, int64_t number)
{
    if (ir_is_vector(type)) {
        LLVMValueRef elements[256], element = ir_int(LLVMGetElementType(type), number);
        unsigned count = LLVMGetVectorSize(type);
        assert(count <= COUNT(elements));
        for (unsigned i = 0; i < count; i++)
            elements[i] = element;
        return LLVMConstVector(elements, count);
    }
    unsigned bits = LLVMGetIntTypeWidth(type);
    uint64_t kept = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    return LLVMConstInt(type, (uint64_t)number & kept, bits > 64);
}

LLVMValueRef ir_i32(const struct ir *ir, uint64_t number)
{
    return ir_int(ir->i32, (int64_t)number);
}

LLVMValueRef ir_i64(const struct ir *ir, uint64_t number)
{
    return ir_int(ir->i64, (int64_t)number);
}

void ir_before(struct ir *ir, LLVMValueRef inst)
{
    LLVMPositionBuilderBefore(ir->builder, inst);
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(inst));
}

LLVMValueRef ir_point_after(LLVMValueRef inst)
{
    do
        inst = LLVMGetNextInstruction(inst);
    while (LLVMIsAPHINode(inst));
    return inst;
}

LLVMValueRef ir_after_phis(LLVMBasicBlockRef block)
{
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    return LLVMIsAPHINode(first) ? ir_point_after(first) : first;
}

void ir_at_end(struct ir *ir, LLVMBasicBlockRef block)
{
    LLVMPositionBuilderAtEnd(ir->builder, block);
}

void ir_at_end_without_line(struct ir *ir, LLVMBasicBlockRef block)
{
    ir_at_end(ir, block);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

LLVMBasicBlockRef ir_here(const struct ir *ir)
{
    return LLVMGetInsertBlock(ir->builder);
}

LLVMBasicBlockRef ir_jump(struct ir *ir, LLVMBasicBlockRef target, LLVMBasicBlockRef next)
{
    LLVMValueRef jump = LLVMBuildBr(ir->builder, target);
    ir_at_end(ir, next);
    return LLVMGetInstructionParent(jump);
}

LLVMBasicBlockRef ir_new_block(struct ir *ir, const char *name)
{
    LLVMBasicBlockRef block = LLVMCreateBasicBlockInContext(ir->context, name);
    LLVMInsertExistingBasicBlockAfterInsertBlock(ir->builder, block);
    return block;
}

LLVMValueRef ir_variable(struct ir *ir, LLVMTypeRef type)
{
    LLVMBasicBlockRef entry = LLVMGetFirstBasicBlock(LLVMGetBasicBlockParent(ir_here(ir)));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(ir->context);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef ir_get(struct ir *ir, LLVMValueRef variable)
{
    return LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(variable), variable, "");
}

void ir_set(struct ir *ir, LLVMValueRef variable, LLVMValueRef value)
{
    LLVMBuildStore(ir->builder, value, variable);
}

LLVMValueRef ir_binary(struct ir *ir, LLVMOpcode opcode, LLVMValueRef left, LLVMValueRef right)
{
    if (opcode == LLVMAdd && (LLVMIsNull(left) || LLVMIsNull(right)))
        return LLVMIsNull(left) ? right : left;
    return LLVMBuildBinOp(ir->builder, opcode, left, right, "");
}

LLVMValueRef ir_binary_int(struct ir *ir, LLVMOpcode opcode, LLVMValueRef left, int64_t right)
{
    if (opcode == LLVMMul && right == 1)
        return left;
    return ir_binary(ir, opcode, left, ir_int(LLVMTypeOf(left), right));
}

LLVMValueRef ir_compare(struct ir *ir, LLVMIntPredicate predicate, LLVMValueRef left,
                        LLVMValueRef right)
{
    return LLVMBuildICmp(ir->builder, predicate, left, right, "");
}

LLVMValueRef ir_compare_int(struct ir *ir, LLVMIntPredicate predicate, LLVMValueRef left,
                            int64_t right)
{
    return ir_compare(ir, predicate, left, ir_int(LLVMTypeOf(left), right));
}

LLVMValueRef ir_compare_real(struct ir *ir, LLVMRealPredicate predicate, LLVMValueRef left,
                             double right)
{
    LLVMTypeRef type = LLVMTypeOf(left);
    return LLVMBuildFCmp(ir->builder, predicate, left,
                         ir_splat(ir, type, LLVMConstReal(ir_component_type(type, 0), right)), "");
}

LLVMValueRef ir_select(struct ir *ir, LLVMValueRef condition, LLVMValueRef yes, LLVMValueRef no)
{
    return LLVMBuildSelect(ir->builder, condition, yes, no, "");
}

LLVMValueRef ir_at_most(struct ir *ir, LLVMValueRef value, int64_t cap)
{
    return ir_select(ir, ir_compare_int(ir, LLVMIntULT, value, cap), value,
                     ir_int(LLVMTypeOf(value), cap));
}

LLVMValueRef ir_both(struct ir *ir, LLVMValueRef one, LLVMValueRef other)
{
    if (!one || !other)
        return one ? one : other;
    return one == other ? one : ir_binary(ir, LLVMAnd, one, other);
}

LLVMValueRef ir_resize(struct ir *ir, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMBuildIntCast2(ir->builder, value, type, false, "");
}

LLVMValueRef ir_fence(struct ir *ir, LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMTypeRef words = LLVMVectorType(LLVMFloatTypeInContext(ir->context),
                                       (unsigned)(ir_store_bytes(ir, type) / sizeof(float)));
    LLVMValueRef floats = LLVMBuildBitCast(ir->builder, vector, words, "");
    return LLVMBuildBitCast(ir->builder, ir_intrinsic(ir, "llvm.arithmetic.fence", &floats, 1),
                            type, "");
}

LLVMValueRef ir_offset(struct ir *ir, LLVMValueRef pointer, LLVMValueRef bytes)
{
    return LLVMBuildGEP2(ir->builder, ir->i8, pointer, &bytes, 1, "");
}

LLVMValueRef ir_load(struct ir *ir, LLVMTypeRef type, LLVMValueRef pointer)
{
    LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, pointer, "");
    LLVMSetAlignment(load, 1);
    return load;
}

LLVMValueRef ir_store(struct ir *ir, LLVMValueRef value, LLVMValueRef pointer)
{
    LLVMValueRef store = LLVMBuildStore(ir->builder, value, pointer);
    LLVMSetAlignment(store, 1);
    return store;
}

LLVMValueRef ir_component(struct ir *ir, LLVMValueRef value, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_struct(type))
        return LLVMBuildExtractValue(ir->builder, value, index, "");
    return ir_is_vector(type) ? LLVMBuildExtractElement(ir->builder, value, ir_i32(ir, index), "")
                              : value;
}

LLVMValueRef ir_with_component(struct ir *ir, LLVMValueRef value, unsigned index, LLVMValueRef part)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    if (is_struct(type))
        return LLVMBuildInsertValue(ir->builder, value, part, index, "");
    return ir_is_vector(type)
               ? LLVMBuildInsertElement(ir->builder, value, part, ir_i32(ir, index), "")
               : part;
}

LLVMValueRef ir_splat(struct ir *ir, LLVMTypeRef type, LLVMValueRef component)
{
    LLVMValueRef whole = LLVMConstNull(type);
    for (unsigned i = 0; i < ir_component_count(type); i++)
        whole = ir_with_component(ir, whole, i, component);
    return whole;
}

void ir_add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from)
{
    LLVMAddIncoming(phi, &value, &from, 1);
}

LLVMValueRef ir_join(struct ir *ir, LLVMValueRef one, LLVMBasicBlockRef one_block,
                     LLVMValueRef other, LLVMBasicBlockRef other_block)
{
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(one), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){one, other},
                    (LLVMBasicBlockRef[]){one_block, other_block}, 2);
    return phi;
}

LLVMValueRef ir_call(struct ir *ir, LLVMValueRef fn, LLVMValueRef *args, unsigned count)
{
    return LLVMBuildCall2(ir->builder, LLVMGlobalGetValueType(fn), fn, args, count, "");
}

LLVMValueRef ir_declare_intrinsic(struct ir *ir, const char *name, LLVMTypeRef *types,
                                  unsigned count)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    assert(id);
    return LLVMGetIntrinsicDeclaration(ir->module, id, types, count);
}

LLVMValueRef ir_intrinsic(struct ir *ir, const char *name, LLVMValueRef *args, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(args[0]);
    return ir_call(ir, ir_declare_intrinsic(ir, name, &type, 1), args, count);
}

void ir_set_metadata(struct ir *ir, LLVMValueRef inst, const char *kind, LLVMMetadataRef node)
{
    LLVMSetMetadata(inst, ir_metadata_kind(ir, kind), LLVMMetadataAsValue(ir->context, node));
}

void ir_replace(LLVMValueRef inst, LLVMValueRef value)
{
    if (value && LLVMGetFirstUse(inst))
        LLVMReplaceAllUsesWith(inst, value);
    LLVMInstructionEraseFromParent(inst);
}

LLVMValueRef ir_insert(struct ir *ir, LLVMValueRef inst)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
    LLVMInsertIntoBuilderWithName(ir->builder, inst, ir_name(inst));
    LLVMInstructionSetDebugLoc(inst, location);
    return inst;
}

void ir_move_here(struct ir *ir, LLVMValueRef inst)
{
    LLVMInstructionRemoveFromParent(inst);
    ir_insert(ir, inst);
}

void ir_rename(LLVMValueRef value, const char *format, ...)
{
    OWNED struct text name = {0};
    va_list args;
    va_start(args, format);
    text_vprintf(&name, format, args);
    va_end(args);
    LLVMSetValueName2(value, text_string(&name), name.length);
}

LLVMBasicBlockRef ir_split_before(struct ir *ir, LLVMValueRef inst)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(inst);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir->context, tail, "");
    /* With its terminator in place, replacing a block would also rename it in successors' phis. */
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(tail);
    ir_at_end(ir, tail);
    LLVMInstructionRemoveFromParent(terminator);
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    ir_insert(ir, terminator);

    ir_at_end(ir, head);
    for (LLVMValueRef first; (first = LLVMGetFirstInstruction(tail)) != inst;)
        ir_move_here(ir, first);
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(inst));
    return tail;
}

void ir_move_blocks(LLVMValueRef from, LLVMValueRef to)
{
    FOR_EACH_BLOCK(block, from) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    LLVMDeleteFunction(from);
}

void ir_drop_poison_flags(LLVMValueRef inst)
{
    switch (LLVMGetInstructionOpcode(inst)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNSW(inst, false);
        LLVMSetNUW(inst, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr:
        LLVMSetExact(inst, false);
        break;
    case LLVMGetElementPtr:
        LLVMGEPSetNoWrapFlags(inst, 0);
        break;
    default:
        break;
    }
}
