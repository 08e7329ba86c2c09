/* Reports an access that leaves an array inside a struct, in a function that the array was passed
 * to. Each pointer that can only have come from the array's mark gets its offset from there. A cast
 * to numbers of another size is taken to mean the struct's bytes, and does not count.
 * Needs: a flattened kernel. Keeps: the control-flow graph. Leaves: no marks of members. */
#include <llvm-c/DebugInfo.h>

#include "compiler/ir/address.h"
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"

struct member {
    struct unit *unit;
    LLVMValueRef mark;
    value_list pointers; /* that may come from the mark, which is the first */
    struct map seen;     /* the same, as a set */
    struct map mixed;    /* the set of those that may also come from elsewhere */
    struct map offsets;  /* by pointer: an i64 */
};

static bool is_derived(LLVMValueRef value)
{
    return LLVMIsAGetElementPtrInst(value) || LLVMIsAAddrSpaceCastInst(value) ||
           ir_is_choice(value) || mark_of(value) == MARK_MEMBER;
}

/* Appends all that is derived from those in the list, and is not yet in the set. */
static void add_derived(value_list *list, struct map *set)
{
    for (size_t i = 0; i < list->count; i++)
        FOR_EACH_USE(use, list->items[i])
            if (is_derived(LLVMGetUser(use)) && map_add(set, LLVMGetUser(use)))
                ARRAY_PUSH(list, LLVMGetUser(use));
}

static void find_pointers(struct member *member)
{
    ARRAY_PUSH(&member->pointers, member->mark);
    map_add(&member->seen, member->mark);
    add_derived(&member->pointers, &member->seen);
    OWNED value_list mixed = {0};
    ARRAY_FOR_EACH(pointer, &member->pointers)
        for (unsigned i = 0; ir_is_choice(*pointer) && i < ir_operand_count(*pointer); i++) {
            LLVMValueRef option = LLVMGetOperand(*pointer, i);
            if (ir_is_pointer(option) && !map_get(&member->seen, option) &&
                map_add(&member->mixed, *pointer))
                ARRAY_PUSH(&mixed, *pointer);
        }
    add_derived(&mixed, &member->mixed);
}

static LLVMValueRef offset_of(struct member *member, LLVMValueRef pointer);

static LLVMValueRef build_offset(struct member *member, LLVMValueRef pointer)
{
    struct ir *ir = &member->unit->ir;
    if (LLVMIsASelectInst(pointer)) {
        LLVMValueRef yes = offset_of(member, LLVMGetOperand(pointer, 1)),
                     no = offset_of(member, LLVMGetOperand(pointer, 2));
        ir_before(ir, pointer);
        return ir_select(ir, LLVMGetOperand(pointer, 0), yes, no);
    }
    LLVMValueRef offset = offset_of(member, LLVMGetOperand(pointer, 0));
    if (!LLVMIsAGetElementPtrInst(pointer))
        return offset;
    ir_before(ir, pointer);
    OWNED struct gep_sum sum = gep_decompose(ir, pointer);
    ARRAY_FOR_EACH(term, &sum.terms) {
        LLVMValueRef index = LLVMBuildIntCast2(ir->builder, term->index, ir->i64, true, "");
        offset = ir_binary(ir, LLVMAdd, offset,
                           ir_binary_int(ir, LLVMMul, index, (int64_t)term->stride_bytes));
    }
    return ir_binary_int(ir, LLVMAdd, offset, (int64_t)sum.constant);
}

static LLVMValueRef offset_of(struct member *member, LLVMValueRef pointer)
{
    LLVMValueRef offset = map_get(&member->offsets, pointer);
    if (!offset) {
        offset = build_offset(member, pointer);
        map_put(&member->offsets, pointer, offset);
    }
    return offset;
}

/* How many bytes `inst` accesses through the pointer; 0 unless that counts. */
static uint64_t accessed_bytes(const struct member *member, LLVMValueRef inst, LLVMValueRef pointer)
{
    const struct ir *ir = &member->unit->ir;
    uint64_t number_bytes = op_constant(member->mark, MEMBER_NUMBER_BYTES);
    int64_t length;
    if (LLVMIsAMemIntrinsic(inst))
        return !number_bytes && ir_is_constant_int(LLVMGetOperand(inst, 2), &length)
                   ? (uint64_t)length
                   : 0;
    bool is_store = LLVMIsAStoreInst(inst),
         is_atomic = LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst);
    if (!(is_store || is_atomic || LLVMIsALoadInst(inst)) ||
        LLVMGetOperand(inst, is_store) != pointer)
        return 0;
    LLVMTypeRef type = LLVMTypeOf(is_store || is_atomic ? LLVMGetOperand(inst, is_atomic) : inst);
    LLVMTypeRef number = ir_is_vector(type) ? LLVMGetElementType(type) : type;
    return !number_bytes || ir_store_bytes(ir, number) == number_bytes ? ir_store_bytes(ir, type)
                                                                       : 0;
}

/* The report names the first element outside the array that the access reaches. */
static void check(struct member *member, LLVMValueRef inst, LLVMValueRef offset, int64_t bytes)
{
    struct ir *ir = &member->unit->ir;
    int64_t length = (int64_t)op_constant(member->mark, MEMBER_LENGTH),
            element_bytes = (int64_t)op_constant(member->mark, MEMBER_ELEMENT_BYTES),
            size_bytes = length * element_bytes;
    ir_before(ir, inst);
    LLVMValueRef is_outside =
        ir_compare_int(ir, LLVMIntUGE, offset, MAX(size_bytes - bytes + 1, (int64_t)0));
    LLVMValueRef beyond = ir_select(ir, ir_compare_int(ir, LLVMIntSLT, offset, size_bytes),
                                    ir_int(ir->i64, size_bytes), offset);
    LLVMValueRef first = ir_select(ir, ir_compare_int(ir, LLVMIntSLT, offset, 0),
                                   ir_binary_int(ir, LLVMSub, offset, element_bytes - 1), beyond);
    misuse_build(member->unit, inst,
                 (struct abi_misuse){MISUSE_PASSED_MEMBER, .detail = (uint64_t)length,
                                     .other_line = LLVMGetDebugLocLine(member->mark)},
                 is_outside, ir_binary_int(ir, LLVMSDiv, first, element_bytes));
}

static void check_accesses(struct member *member, LLVMValueRef pointer)
{
    LLVMValueRef offset = offset_of(member, pointer);
    for (unsigned i = 0; LLVMIsAPHINode(pointer) && i < LLVMCountIncoming(pointer); i++)
        ir_add_incoming(offset, offset_of(member, LLVMGetIncomingValue(pointer, i)),
                        LLVMGetIncomingBlock(pointer, i));
    FOR_EACH_USE(use, pointer) {
        uint64_t bytes = accessed_bytes(member, LLVMGetUser(use), pointer);
        if (bytes)
            check(member, LLVMGetUser(use), offset, (int64_t)bytes);
    }
}

static void follow(struct unit *unit, LLVMValueRef mark)
{
    struct ir *ir = &unit->ir;
    struct member member = {.unit = unit, .mark = mark};
    find_pointers(&member);
    map_put(&member.offsets, mark, ir_i64(ir, 0));
    ARRAY_FOR_EACH(pointer, &member.pointers)
        if (LLVMIsAPHINode(*pointer) && !map_get(&member.mixed, *pointer)) {
            ir_before(ir, *pointer);
            map_put(&member.offsets, *pointer, LLVMBuildPhi(ir->builder, ir->i64, ""));
        }
    ARRAY_FOR_EACH(pointer, &member.pointers)
        if (!map_get(&member.mixed, *pointer))
            check_accesses(&member, *pointer);
    ARRAY_FREE(&member.pointers);
    map_free(&member.seen);
    map_free(&member.mixed);
    map_free(&member.offsets);
}

void pass_follow_members(struct unit *unit)
{
    OWNED value_list marks = {0};
    FOR_EACH_INST(inst, unit->fn)
        if (mark_of(inst) == MARK_MEMBER)
            ARRAY_PUSH(&marks, inst);
    ARRAY_FOR_EACH(mark, &marks) {
        follow(unit, *mark);
        ir_replace(*mark, LLVMGetOperand(*mark, MARK_HANDLE));
    }
}
