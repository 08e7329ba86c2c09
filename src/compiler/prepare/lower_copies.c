/* Expands memcpy, memmove, memset and accesses of whole structs into accesses of scalars, so that
 * each is checked, and vectorised, like any other. A choice between whole structs, which SPIR-V can
 * make, becomes one for each member. Needs: unoptimised IR. */
#include "compiler/ir/address.h"
#include "compiler/prepare/passes.h"

enum {
    MAX_UNROLLED_PIECES = 64, /* a longer copy becomes a loop */
    MAX_PIECE_SHIFT = 5,      /* pieces have at most 32 bytes */
};

static uint64_t param_alignment(LLVMValueRef call, unsigned index)
{
    LLVMAttributeRef attribute =
        LLVMGetCallSiteEnumAttribute(call, index + 1, ir_attribute_kind("align"));
    return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static bool has_only_longs(const struct ir *ir, LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind || ir_is_vector(type))
        return has_only_longs(ir, LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) != LLVMStructTypeKind)
        return ir_store_bytes(ir, type) == sizeof(uint64_t);
    for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
        if (!has_only_longs(ir, LLVMStructGetTypeAtIndex(type, i)))
            return false;
    return true;
}

/* Of the private variable that a pointer leads into, or NULL. */
static LLVMTypeRef variable_type(LLVMValueRef pointer)
{
    while (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer))
        pointer = LLVMGetOperand(pointer, 0);
    return LLVMIsAAllocaInst(pointer) ? LLVMGetAllocatedType(pointer) : NULL;
}

static bool points_to_longs(const struct ir *ir, LLVMValueRef pointer)
{
    return variable_type(pointer) && has_only_longs(ir, variable_type(pointer));
}

/* An array of vectors is filled and copied by whole elements, so that each can become one value.
 * NULL if that side of the call is no such array. */
static LLVMTypeRef vector_piece(const struct ir *ir, LLVMValueRef call, unsigned side)
{
    LLVMTypeRef type = variable_type(LLVMGetOperand(call, side));
    while (type && LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    if (!type || !ir_is_vector(type) || LLVMGetVectorSize(type) == 3)
        return NULL;
    uint64_t bytes = ir_store_bytes(ir, type);
    bool is_aligned = param_alignment(call, side) >= bytes &&
                      (LLVMIsAMemSetInst(call) || param_alignment(call, !side) >= bytes);
    return is_aligned && known_zeros(LLVMGetOperand(call, 2)) >= ir_trailing_zeros(bytes) ? type
                                                                                          : NULL;
}

/* Words suit most structs' members, and let private memory be interleaved across lanes. */
static uint64_t piece_bytes(const struct ir *ir, LLVMValueRef call)
{
    bool has_longs = points_to_longs(ir, LLVMGetOperand(call, 0)) ||
                     points_to_longs(ir, LLVMGetOperand(call, 1));
    uint64_t bytes = MIN(param_alignment(call, 0),
                         UINT64_C(1) << MIN(known_zeros(LLVMGetOperand(call, 2)), 2U + has_longs));
    return LLVMIsAMemSetInst(call) ? bytes : MIN(bytes, param_alignment(call, 1));
}

static void copy_piece(struct ir *ir, LLVMValueRef call, LLVMTypeRef type, LLVMValueRef index)
{
    LLVMValueRef source = LLVMGetOperand(call, 1), value;
    unsigned alignment = (unsigned)ir_store_bytes(ir, ir_component_type(type, 0));
    if (LLVMIsAMemSetInst(call)) {
        LLVMValueRef word = ir_resize(ir, source, LLVMIntTypeInContext(ir->context, 8 * alignment));
        word = LLVMBuildBitCast(ir->builder, ir_binary_int(ir, LLVMMul, word, 0x0101010101010101),
                                ir_component_type(type, 0), "");
        value = ir_splat(ir, type, word);
    } else {
        value = ir_load(ir, type, LLVMBuildGEP2(ir->builder, type, source, &index, 1, ""));
        LLVMSetAlignment(value, alignment);
    }
    LLVMValueRef target = LLVMBuildGEP2(ir->builder, type, LLVMGetOperand(call, 0), &index, 1, "");
    LLVMSetAlignment(ir_store(ir, value, target), alignment);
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
    ir_add_incoming(step, ir_i64(ir, 0), before);
    ir_add_incoming(step, next, loop);
}

static bool is_private(LLVMValueRef pointer)
{
    unsigned space = ir_space(pointer);
    return space == SPACE_PRIVATE || space == SPACE_GENERIC;
}

/* How many pieces move as one, as they can from buffer to buffer. */
static unsigned count_together(LLVMValueRef call, uint64_t bytes)
{
    if (!LLVMIsAMemCpyInst(call) || is_private(LLVMGetOperand(call, 0)) ||
        is_private(LLVMGetOperand(call, 1)) || bytes != sizeof(uint32_t))
        return 1;
    return 1U << (MIN(known_zeros(LLVMGetOperand(call, 2)), MAX_PIECE_SHIFT) - 2);
}

static LLVMTypeRef piece_type(const struct ir *ir, LLVMValueRef call)
{
    for (unsigned side = 0; side < 2; side++)
        if (vector_piece(ir, call, side))
            return vector_piece(ir, call, side);
    uint64_t bytes = piece_bytes(ir, call);
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * (unsigned)bytes);
    unsigned together = count_together(call, bytes);
    return together >= 4 ? LLVMVectorType(type, together) : type;
}

static void expand_call(struct ir *ir, LLVMValueRef call)
{
    LLVMTypeRef type = piece_type(ir, call);
    uint64_t bytes = ir_store_bytes(ir, type);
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
        LLVMValueRef member =
            access_members(ir, ir_member_type(type, i), address,
                           value ? LLVMBuildExtractValue(ir->builder, value, i, "") : NULL);
        if (!value)
            whole = LLVMBuildInsertValue(ir->builder, whole, member, i, "");
    }
    return whole;
}

/* Builds the same phi or select for one member. */
static LLVMValueRef choose_member(struct ir *ir, LLVMValueRef choice, unsigned member)
{
    ir_before(ir, choice);
    if (LLVMIsASelectInst(choice)) {
        LLVMValueRef one =
            LLVMBuildExtractValue(ir->builder, LLVMGetOperand(choice, 1), member, "");
        return ir_select(ir, LLVMGetOperand(choice, 0), one,
                         LLVMBuildExtractValue(ir->builder, LLVMGetOperand(choice, 2), member, ""));
    }
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, ir_member_type(LLVMTypeOf(choice), member), "");
    OWNED struct map parts = {0}; /* a switch may lead here twice from one block */
    for (unsigned i = 0; i < LLVMCountIncoming(choice); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(choice, i);
        ir_before(ir, LLVMGetBasicBlockTerminator(from));
        if (!map_get(&parts, from))
            map_put(
                &parts, from,
                LLVMBuildExtractValue(ir->builder, LLVMGetIncomingValue(choice, i), member, ""));
        ir_add_incoming(phi, map_get(&parts, from), from);
    }
    return phi;
}

static void split_choice(struct ir *ir, LLVMValueRef choice)
{
    unsigned count = member_count(LLVMTypeOf(choice));
    if (!count || !ir_is_choice(choice))
        return;
    OWNED value_list members = {0};
    for (unsigned i = 0; i < count; i++)
        ARRAY_PUSH(&members, choose_member(ir, choice, i));
    ir_before(ir, ir_point_after(choice));
    LLVMValueRef whole = LLVMConstNull(LLVMTypeOf(choice));
    for (unsigned i = 0; i < count; i++)
        whole = LLVMBuildInsertValue(ir->builder, whole, members.items[i], i, "");
    ir_replace(choice, whole);
    ARRAY_FOR_EACH(member, &members)
        split_choice(ir, *member);
}

void pass_lower_copies(struct unit *unit)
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
        } else {
            split_choice(ir, inst);
        }
    }
}
