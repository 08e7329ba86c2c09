/* Expands memcpy, memmove, memset and accesses of whole structs into accesses of scalars, so that
 * each is checked, and vectorised, like any other. Needs: unoptimised IR. */
#include "compiler/checks/passes.h"
#include "compiler/ir/address.h"

enum { MAX_UNROLLED_PIECES = 64 };

static uint64_t param_alignment(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef attribute =
        LLVMGetCallSiteEnumAttribute(call, index + 1, LLVMGetEnumAttributeKindForName("align", 5));
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

/* Words suit most structs' members, and let private memory be interleaved across lanes. */
static uint64_t piece_bytes(LLVMValueRef call)
{
    uint64_t bytes =
        MIN(param_alignment(call, 0), UINT64_C(1) << MIN(known_zeros(LLVMGetOperand(call, 2)), 2));
    return LLVMIsAMemSetInst(call) ? bytes : MIN(bytes, param_alignment(call, 1));
}

static void copy_piece(struct ir *ir, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef index)
{
    LLVMValueRef source = LLVMGetOperand(call, 1), value;
    if (LLVMIsAMemSetInst(call))
        value = ir_binary_int(ir, LLVMMul, ir_resize(ir, source, type), 0x01010101);
    else
        value = LLVMBuildLoad2(ir->builder, type,
                               LLVMBuildGEP2(ir->builder, type, source, &index, 1, ""), "");
    LLVMBuildStore(ir->builder, value,
                   LLVMBuildGEP2(ir->builder, type, LLVMGetOperand(call, 0), &index, 1, ""));
}

static void copy_in_loop(struct ir *ir, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef count)
{
    LLVMBasicBlockRef done = ir_split_before(ir, call), before = ir_here(ir);
    LLVMBasicBlockRef loop = ir_new_block(ir, "copy");
    LLVMValueRef is_backward = NULL;
    if (LLVMIsAMemMoveInst(call))
        is_backward = ir_compare(
            ir, LLVMIntUGT, LLVMBuildPtrToInt(ir->builder, LLVMGetOperand(call, 0), ir->i64, ""),
            LLVMBuildPtrToInt(ir->builder, LLVMGetOperand(call, 1), ir->i64, ""));
    LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntEQ, count, 0), done, loop);
    ir_at_end(ir, loop);
    LLVMValueRef step = LLVMBuildPhi(ir->builder, ir->i64, ""),
                 next = ir_binary_int(ir, LLVMAdd, step, 1);
    copy_piece(ir, call, type,
               is_backward ? ir_select(ir, is_backward, ir_binary(ir, LLVMSub, count, next), step)
                           : step);
    LLVMBuildCondBr(ir->builder, ir_compare(ir, LLVMIntULT, next, count), loop, done);
    LLVMAddIncoming(step, (LLVMValueRef[]){ir_i64(ir, 0), next},
                    (LLVMBasicBlockRef[]){before, loop}, 2);
}

static void expand_call(struct ir *ir, LLVMValueRef call)
{
    uint64_t bytes = piece_bytes(call);
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * (unsigned)bytes);
    ir_before(ir, call);
    LLVMValueRef count = ir_binary_int(
        ir, LLVMUDiv, ir_resize(ir, LLVMGetOperand(call, 2), ir->i64), (int64_t)bytes);
    int64_t known;
    if (ir_is_constant_int(count, &known) && (uint64_t)known <= MAX_UNROLLED_PIECES &&
        !LLVMIsAMemMoveInst(call))
        for (int64_t i = 0; i < known; i++)
            copy_piece(ir, call, type, ir_int(ir->i64, i));
    else
        copy_in_loop(ir, call, type, count);
    LLVMInstructionEraseFromParent(call);
}

static unsigned member_count(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return (unsigned)LLVMGetArrayLength2(type);
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
}

/* Stores `value` or, if that is NULL, loads and returns a `type`. */
static LLVMValueRef access_members(struct ir *ir, LLVMTypeRef type, LLVMValueRef pointer,
                                   LLVMValueRef value)
{
    if (!member_count(type))
        return value ? ir_store(ir, value, pointer) : ir_load(ir, type, pointer);
    LLVMValueRef whole = LLVMConstNull(type);
    for (unsigned i = 0; i < member_count(type); i++) {
        LLVMValueRef address = LLVMBuildGEP2(ir->builder, type, pointer,
                                             (LLVMValueRef[]){ir_i32(ir, 0), ir_i32(ir, i)}, 2, "");
        LLVMTypeRef member_type = LLVMGetTypeKind(type) == LLVMArrayTypeKind
                                      ? LLVMGetElementType(type)
                                      : LLVMStructGetTypeAtIndex(type, i);
        LLVMValueRef member =
            access_members(ir, member_type, address,
                           value ? LLVMBuildExtractValue(ir->builder, value, i, "") : NULL);
        if (!value)
            whole = LLVMBuildInsertValue(ir->builder, whole, member, i, "");
    }
    return whole;
}

void pass_copies(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    FOR_EACH_INST(inst, unit->fn) {
        LLVMValueRef stored = LLVMIsAStoreInst(inst) ? LLVMGetOperand(inst, 0) : NULL;
        LLVMTypeRef type = LLVMTypeOf(stored ? stored : inst);
        if (LLVMIsAMemIntrinsic(inst)) {
            expand_call(ir, inst);
        } else if ((stored || LLVMIsALoadInst(inst)) && member_count(type)) {
            ir_before(ir, inst);
            ir_replace(inst,
                       access_members(ir, type, LLVMGetOperand(inst, stored != NULL), stored));
        }
    }
}
