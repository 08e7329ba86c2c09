#include "compiler/ir/memory.h"

LLVMValueRef memory_field(struct unit *unit, LLVMValueRef handle, size_t offset)
{
    return op_build(unit, OP_FIELD, unit->ir.i64,
                    (LLVMValueRef[]){handle, ir_i64(&unit->ir, offset)}, 2);
}

LLVMValueRef memory_in_frame(struct unit *unit, size_t offset)
{
    return ir_offset(&unit->ir, op_build(unit, OP_FRAME, unit->ir.ptr, NULL, 0),
                     ir_i64(&unit->ir, offset));
}

LLVMValueRef memory_base(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    const struct object *object = access_object(unit, access);
    LLVMValueRef base = op_build(unit, OP_BASE, ir->ptr, (LLVMValueRef[]){access->handle}, 1);
    return object && object->home == HOME_PRIVATE
               ? ir_offset(ir, base, op_build_query(unit, QUERY_PRIVATE_OFFSET, 0, ir->i64))
               : base;
}

LLVMValueRef memory_limit(struct unit *unit, const struct access *access, uint64_t span_bytes)
{
    struct ir *ir = &unit->ir;
    const struct object *object = access_object(unit, access);
    if (object_is_static(object)) {
        bool is_refused =
            span_bytes > object->size_bytes || (access->value && !object_is_writable(object));
        return ir_i64(ir, is_refused ? 0 : object->size_bytes - span_bytes + 1);
    }
    LLVMValueRef bytes = access->value ? MEMORY_FIELD(unit, access->handle, write_bytes)
                                       : MEMORY_FIELD(unit, access->handle, read_bytes);
    return ir_intrinsic(ir, "llvm.usub.sat", (LLVMValueRef[]){bytes, ir_i64(ir, span_bytes - 1)},
                        2);
}

bool memory_can_foresee(const struct unit *unit, const struct access *store)
{
    const struct object *object = access_object(unit, store);
    return !access_is_looked_up(unit, store) && (object || store->space != SPACE_PRIVATE);
}

LLVMValueRef memory_is_made(struct unit *unit, const struct access *store)
{
    struct ir *ir = &unit->ir;
    uint64_t bytes = ir_store_bytes(ir, store->type);
    if (store->flags & ACCESS_UNCHECKED)
        return NULL;
    if (object_is_static(access_object(unit, store)))
        return ir_compare(ir, LLVMIntULT, store->offset, memory_limit(unit, store, bytes));
    /* A read-only buffer takes a write, and an argument may point into the middle of its object. */
    LLVMValueRef entry = MEMORY_FIELD(unit, store->handle, entry_bytes);
    LLVMValueRef size =
        ir_binary(ir, LLVMAdd, entry, MEMORY_FIELD(unit, store->handle, read_bytes));
    LLVMValueRef limit =
        ir_intrinsic(ir, "llvm.usub.sat", (LLVMValueRef[]){size, ir_i64(ir, bytes - 1)}, 2);
    return ir_compare(ir, LLVMIntULT, ir_binary(ir, LLVMAdd, store->offset, entry), limit);
}

static const char after_store[] = "belay.after_store";

LLVMValueRef memory_value_after(struct unit *unit, LLVMValueRef store)
{
    struct ir *ir = &unit->ir;
    struct access access;
    access_read(store, &access);
    ir_before(ir, store);
    LLVMValueRef is_made = memory_is_made(unit, &access);
    if (!is_made)
        return access.value;
    LLVMValueRef value = ir_select(ir, is_made, access.value, LLVMConstNull(access.type));
    if (LLVMIsASelectInst(value) && value != access.value) {
        ir_mark_usually_true(ir, value);
        ir_set_metadata(ir, value, after_store, LLVMMDNodeInContext2(ir->context, NULL, 0));
    }
    return value;
}

void memory_mark_valid(struct unit *unit, LLVMValueRef inst)
{
    struct access access;
    access_read(inst, &access);
    access_add_flags(unit, inst, ACCESS_UNCHECKED | ACCESS_ALIGNED);
    LLVMValueRef before = LLVMGetPreviousInstruction(inst);
    if (before && LLVMGetMetadata(before, ir_metadata_kind(&unit->ir, after_store)) &&
        LLVMGetOperand(before, 1) == access.value)
        ir_replace(before, access.value);
}

LLVMValueRef memory_is_aligned(struct unit *unit, const struct access *access, LLVMValueRef offset)
{
    if (access->alignment == 1 || (access->flags & ACCESS_ALIGNED))
        return NULL;
    return ir_compare_int(&unit->ir, LLVMIntEQ,
                          ir_binary_int(&unit->ir, LLVMAnd, offset, access->alignment - 1), 0);
}

LLVMValueRef memory_spread(struct unit *unit, const struct object *object, LLVMValueRef offset)
{
    if (!object || !object->is_interleaved)
        return offset;
    struct ir *ir = &unit->ir;
    int64_t within = (int64_t)object->lane_bytes - 1;
    if (!object->has_small_accesses)
        return ir_binary_int(ir, LLVMMul, offset, unit->width);
    LLVMValueRef granule =
        ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMAnd, offset, ~within), unit->width);
    return ir_binary(ir, LLVMAdd, granule, ir_binary_int(ir, LLVMAnd, offset, within));
}

struct found_range memory_found_range(struct unit *unit, LLVMValueRef index)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef way = ir_binary_int(ir, LLVMMul, index, sizeof(struct abi_range));
    LLVMValueRef start = ir_offset(ir, MEMORY_IN_FRAME(unit, ranges[0].start), way);
    LLVMValueRef bytes = ir_offset(ir, MEMORY_IN_FRAME(unit, ranges[0].bytes), way);
    LLVMValueRef object = ir_offset(ir, MEMORY_IN_FRAME(unit, ranges[0].object), way);
    struct found_range range = {.start = ir_load(ir, ir->i64, start)};
    range.bytes = ir_load(ir, ir->i64, bytes);
    range.object = ir_load(ir, ir->i64, object);
    return range;
}

void memory_prefetch(struct ir *ir, LLVMValueRef address)
{
    LLVMValueRef args[] = {address, ir_i32(ir, 0), ir_i32(ir, 3), ir_i32(ir, 1)};
    ir_intrinsic(ir, "llvm.prefetch", args, COUNT(args));
}

bool memory_is_indexed(LLVMValueRef offset, struct indexed *form)
{
    *form = (struct indexed){.scale = 1};
    int64_t number;
    for (; LLVMIsABinaryOperator(offset) && ir_is_constant_int(LLVMGetOperand(offset, 1), &number);
         offset = LLVMGetOperand(offset, 0)) {
        LLVMOpcode opcode = ir_is_sum(offset) ? LLVMAdd : LLVMGetInstructionOpcode(offset);
        if (opcode == LLVMShl && (uint64_t)number < 16)
            number = 1 << number;
        else if (opcode != LLVMMul && opcode != LLVMAdd)
            return false;
        if (number < 0 || number > UINT16_MAX || form->scale > UINT16_MAX)
            return false;
        if (opcode == LLVMAdd)
            form->bias += number * form->scale;
        else
            form->scale *= number;
    }
    if (!LLVMIsASExtInst(offset) && !LLVMIsAZExtInst(offset))
        return false;
    form->index = LLVMGetOperand(offset, 0);
    form->is_signed = LLVMIsASExtInst(offset) || LLVMGetNNeg(offset);
    form->may_be_negative = LLVMIsASExtInst(offset) != NULL;
    unsigned bits = ir_int_bits(LLVMTypeOf(form->index));
    return form->scale > 0 && bits > 1 && bits <= 32;
}

struct indexed memory_index_of(const struct ir *ir, LLVMValueRef offset)
{
    struct indexed form;
    return memory_is_indexed(offset, &form) && LLVMTypeOf(form.index) == ir->i32
               ? form
               : (struct indexed){.index = offset, .scale = 1};
}

LLVMValueRef memory_absorb_bias(struct ir *ir, struct indexed *form, LLVMValueRef index)
{
    int64_t steps = form->bias / form->scale;
    if (!form->may_be_negative || !steps || steps > INT32_MAX)
        return index;
    form->bias %= form->scale;
    return ir_binary_int(ir, LLVMAdd, index, steps);
}

unsigned memory_add_site(struct unit *unit, const struct access *access, struct indexed form)
{
    unsigned number = access_add_site(unit, access);
    struct abi_site *site = &unit->sites.items[number];
    site->index_kind = form.index == access->offset ? INDEX_WIDE
                       : form.is_signed             ? INDEX_SIGNED
                                                    : INDEX_UNSIGNED;
    site->scale = (uint64_t)form.scale;
    site->bias = (uint64_t)form.bias;
    return number;
}

LLVMValueRef memory_index_limit(struct ir *ir, struct indexed form, LLVMValueRef limit, int64_t cap)
{
    LLVMValueRef room = ir_binary(ir, LLVMSub, limit, ir_at_most(ir, limit, form.bias));
    LLVMValueRef count =
        ir_binary_int(ir, LLVMUDiv, ir_binary_int(ir, LLVMAdd, room, form.scale - 1), form.scale);
    return ir_resize(ir, ir_at_most(ir, count, cap), ir->i32);
}
