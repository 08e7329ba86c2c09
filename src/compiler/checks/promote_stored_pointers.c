/* Takes pointers out of the private structs and arrays, and the constant tables, that hold them.
 *
 * SROA leaves a struct in memory if one of its arrays is indexed at run time, and a pointer that is
 * loaded from private memory may differ in each work-item, in its object and in its offset. As an
 * SSA value it keeps both. So each place that holds a pointer, a slot, becomes a variable, and an
 * access by index chooses among the slots. That access is also left in memory, for its check.
 * Needs: a flattened kernel, its private memory split. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/analysis/points_to.h"
#include "compiler/checks/passes.h"
#include "compiler/edit/ssa.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

enum {
    MAX_CHOICES = 12, /* slots for one index: more selects would cost more than a load */
    MAX_SLOTS = 64,   /* of one object, since each is compared with every access */
    MAX_ROUNDS = 3,   /* each reaches structs that lie behind one more pointer */
};

struct slot {
    int64_t offset;
    LLVMValueRef variable;
};

/* A variable of the program's that may hold pointers. */
struct holder {
    LLVMValueRef value;
    int64_t size_bytes;
    ARRAY(struct slot) slots;
    bool is_promoted;
};

/* What an instruction does through one of its operands. */
struct touch {
    LLVMValueRef inst;
    const struct pointee *through;
    struct holder *holder; /* if it is sure to be this one */
    struct extent extent;
    bool is_whole;  /* it touches all of that, and not just some part */
    bool is_source; /* of a copy */
    /* Only for a load or a store of a pointer, that the slots can take over. */
    bool is_replaced;
    struct offsets offsets;
};

struct promoter {
    struct ir *ir;
    struct points_to analysis;
    struct holder *holders;      /* by referent */
    ARRAY(struct touch) touches; /* a copy has two: its destination's, and then its source's */
};

static bool moves_pointer(LLVMValueRef inst)
{
    return (LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst)) && !LLVMGetVolatile(inst) &&
           LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic &&
           ir_is_pointer(LLVMIsALoadInst(inst) ? inst : LLVMGetOperand(inst, 0));
}

static bool is_copy(LLVMValueRef inst)
{
    return LLVMIsAMemIntrinsic(inst) && !LLVMIsAMemSetInst(inst);
}

static bool is_clearing(LLVMValueRef inst)
{
    return (LLVMIsAStoreInst(inst) && LLVMIsNull(LLVMGetOperand(inst, 0))) ||
           (LLVMIsAMemSetInst(inst) && op_is_zero(LLVMGetOperand(inst, 1)));
}

static bool is_reached(struct extent extent, int64_t offset)
{
    return extents_overlap(extent, (struct extent){{.base = offset}, POINTER_BYTES});
}

static bool is_exact(const struct touch *touch)
{
    struct extent extent = touch->extent;
    return touch->holder && !extent.start.stride && extent.start.base >= 0 &&
           extent.start.base <= touch->holder->size_bytes &&
           extent.bytes <= (uint64_t)(touch->holder->size_bytes - extent.start.base);
}

static bool covers(const struct touch *touch, int64_t offset)
{
    int64_t start = touch->extent.start.base;
    return is_exact(touch) && touch->is_whole && offset >= start &&
           (uint64_t)(offset - start) + POINTER_BYTES <= touch->extent.bytes;
}

static struct slot *find_slot(const struct holder *holder, int64_t offset)
{
    ARRAY_FOR_EACH(slot, &holder->slots)
        if (slot->offset == offset)
            return slot;
    return NULL;
}

static bool add_slot(struct holder *holder, int64_t offset)
{
    bool is_new = holder->slots.count <= MAX_SLOTS && !find_slot(holder, offset);
    if (is_new)
        ARRAY_PUSH(&holder->slots, (struct slot){.offset = offset});
    return is_new;
}

/* ---- Finding the slots ---- */

static struct holder *only_holder(const struct promoter *promoter, const struct pointee *through)
{
    size_t first = pointee_next(through, REFERENT_NULL);
    bool is_alone = first != SIZE_MAX && pointee_next(through, first + 1) == SIZE_MAX;
    return is_alone && promoter->holders[first].value ? &promoter->holders[first] : NULL;
}

/* Gives a slot to each place that the access may name, unless they are too many. */
static void add_slots(struct touch *touch)
{
    struct offsets offsets = touch->offsets;
    int64_t places[MAX_CHOICES], end = touch->holder->size_bytes - POINTER_BYTES;
    size_t count = 0;
    if (offsets.base < 0 || offsets.base % POINTER_BYTES || offsets.stride % POINTER_BYTES)
        return;
    int64_t at = offsets.base;
    if (offsets.stride && is_exact(touch)) { /* an array that is a member */
        at += (touch->extent.start.base - at) / (int64_t)offsets.stride * (int64_t)offsets.stride;
        end = touch->extent.start.base + (int64_t)touch->extent.bytes - POINTER_BYTES;
    }
    for (; at <= end; at += offsets.stride ? (int64_t)offsets.stride : end + 1) {
        if (count == MAX_CHOICES)
            return;
        places[count++] = at;
    }
    for (size_t i = 0; i < count; i++)
        add_slot(touch->holder, places[i]);
    touch->is_replaced = count > 0;
}

static void add_touch(struct promoter *promoter, LLVMValueRef inst, unsigned operand,
                      uint64_t bytes)
{
    LLVMValueRef pointer = LLVMGetOperand(inst, operand);
    LLVMValueRef start =
        LLVMIsACallInst(inst) ? pointer : points_to_whole_array(promoter->ir, pointer, &bytes);
    const struct pointee *through = points_to_get(&promoter->analysis, pointer);
    const struct pointee *array = points_to_get(&promoter->analysis, start);
    struct touch touch = {.inst = inst,
                          .through = through,
                          .holder = only_holder(promoter, through),
                          .extent = {array->offsets, bytes},
                          .is_source = is_copy(inst) && operand,
                          .offsets = through->offsets};
    touch.is_whole = start == pointer && !through->offsets.stride;
    if (!is_copy(inst))
        touch.extent = pointee_extent(array, bytes);
    if (touch.holder && moves_pointer(inst))
        add_slots(&touch);
    ARRAY_PUSH(&promoter->touches, touch);
}

static void add_touches(struct promoter *promoter, LLVMValueRef inst)
{
    const struct ir *ir = promoter->ir;
    int64_t bytes = INT64_MAX;
    if (LLVMIsALoadInst(inst)) {
        add_touch(promoter, inst, 0, ir_store_bytes(ir, LLVMTypeOf(inst)));
    } else if (LLVMIsAStoreInst(inst)) {
        add_touch(promoter, inst, 1, ir_store_bytes(ir, LLVMTypeOf(LLVMGetOperand(inst, 0))));
    } else if (LLVMIsAAtomicRMWInst(inst) || LLVMIsAAtomicCmpXchgInst(inst)) {
        add_touch(promoter, inst, 0, ir_store_bytes(ir, LLVMTypeOf(LLVMGetOperand(inst, 1))));
    } else if (LLVMIsAMemIntrinsic(inst)) {
        ir_is_constant_int(LLVMGetOperand(inst, 2), &bytes);
        for (unsigned i = 0; i <= is_copy(inst); i++)
            add_touch(promoter, inst, i, (uint64_t)bytes);
    }
}

/* The other end of a copy, if both ends are exact. */
static const struct touch *other_end(const struct touch *touch)
{
    if (!is_copy(touch->inst))
        return NULL;
    const struct touch *other = touch->is_source ? touch - 1 : touch + 1;
    return is_exact(touch) && is_exact(other) ? other : NULL;
}

static int64_t copied_offset(const struct touch *from, const struct touch *to, int64_t offset)
{
    return offset - from->extent.start.base + to->extent.start.base;
}

/* What is a slot at one end of a copy is one at the other. */
static bool spread_slots(struct promoter *promoter)
{
    bool has_grown = false;
    ARRAY_FOR_EACH(touch, &promoter->touches) {
        const struct touch *other = other_end(touch);
        for (size_t i = 0; other && i < touch->holder->slots.count; i++) {
            int64_t offset = touch->holder->slots.items[i].offset;
            if (covers(touch, offset))
                has_grown |= add_slot(other->holder, copied_offset(touch, other, offset));
        }
    }
    return has_grown;
}

/* ---- Choosing the holders ---- */

/* The pointer at an offset in a constant, or NULL if there is none. */
static LLVMValueRef constant_at(const struct ir *ir, LLVMValueRef constant, uint64_t offset)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir->module);
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (ir_is_pointer(constant))
        return offset || LLVMIsUndef(constant) ? NULL : constant;
    unsigned index;
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMCountStructElementTypes(type)) {
        index = LLVMElementAtOffset(layout, type, offset);
        offset -= LLVMOffsetOfElement(layout, type, index);
    } else if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) {
        uint64_t stride = MAX(LLVMABISizeOfType(layout, LLVMGetElementType(type)), 1);
        index = (unsigned)(offset / stride);
        offset %= stride;
    } else {
        return NULL;
    }
    LLVMValueRef member = LLVMGetAggregateElement(constant, index);
    return member ? constant_at(ir, member, offset) : NULL;
}

static LLVMValueRef first_value(const struct ir *ir, const struct holder *holder, int64_t offset)
{
    return LLVMIsAAllocaInst(holder->value)
               ? LLVMConstNull(ir->ptr)
               : constant_at(ir, LLVMGetInitializer(holder->value), (uint64_t)offset);
}

static bool is_named(const struct touch *touch, const struct slot *slot)
{
    return is_reached((struct extent){touch->offsets, POINTER_BYTES}, slot->offset);
}

/* Whether the variables can be kept in step with what `touch` does to `holder`. */
static bool is_followed(const struct touch *touch, const struct holder *holder)
{
    LLVMValueRef inst = touch->inst;
    if (!LLVMIsAAllocaInst(holder->value)) /* a constant still holds its pointers */
        return LLVMIsALoadInst(inst) || touch->is_source;
    size_t choices = 0;
    ARRAY_FOR_EACH(slot, &holder->slots)
        if (touch->is_replaced)
            choices += is_named(touch, slot);
        else if (is_reached(moves_pointer(inst) ? (struct extent){touch->offsets, POINTER_BYTES}
                                                : touch->extent,
                            slot->offset) &&
                 !(covers(touch, slot->offset) && (is_clearing(inst) || other_end(touch))))
            return false;
    return choices <= MAX_CHOICES;
}

static bool choose_holders(struct promoter *promoter, size_t count)
{
    for (struct holder *holder = promoter->holders; holder < promoter->holders + count; holder++) {
        holder->is_promoted = holder->slots.count && holder->slots.count <= MAX_SLOTS;
        ARRAY_FOR_EACH(slot, &holder->slots)
            holder->is_promoted &= slot->offset % POINTER_BYTES == 0 &&
                                   first_value(promoter->ir, holder, slot->offset);
    }
    ARRAY_FOR_EACH(touch, &promoter->touches)
        FOR_EACH_OBJECT(number, touch->through) {
            struct holder *holder = &promoter->holders[number];
            holder->is_promoted = holder->is_promoted && is_followed(touch, holder);
        }
    bool has_any = false;
    for (size_t i = 0; i < count; i++)
        has_any |= promoter->holders[i].is_promoted;
    return has_any;
}

/* ---- Rewriting ---- */

static LLVMValueRef as_type(struct ir *ir, LLVMValueRef pointer, LLVMTypeRef type)
{
    return LLVMBuildPointerCast(ir->builder, pointer, type, "");
}

static LLVMValueRef address_in(struct ir *ir, const struct holder *holder, int64_t offset)
{
    return ir_offset(ir, holder->value, ir_int(ir->i64, offset));
}

static LLVMValueRef is_at(struct ir *ir, const struct touch *touch, const struct slot *slot)
{
    LLVMValueRef address = LLVMGetOperand(touch->inst, LLVMIsAStoreInst(touch->inst) != NULL);
    return ir_compare(
        ir, LLVMIntEQ, address,
        as_type(ir, address_in(ir, touch->holder, slot->offset), LLVMTypeOf(address)));
}

/* What a load gives if its index names no slot. Either is null to the host. Arrays that are alike
 * keep their size and layout only if no other object is among the choices. */
static LLVMValueRef stray_pointer(struct promoter *promoter, LLVMValueRef load)
{
    struct ir *ir = promoter->ir;
    size_t first = pointee_next(points_to_get(&promoter->analysis, load), REFERENT_FIRST_OBJECT);
    LLVMValueRef object =
        first == SIZE_MAX ? NULL : promoter->analysis.contents.referents.items[first].value;
    if (!object || (!LLVMIsAAllocaInst(object) && ir_space(object) != SPACE_LOCAL))
        return LLVMConstNull(ir->ptr);
    return as_type(ir, ir_offset(ir, object, ir_int(ir->i64, ABI_UNSET_OFFSET)), ir->ptr);
}

/* Whether only the run can tell if the access is to its slot: it has an index, or its own pointer
 * has been in memory, where it may never have been set. */
static bool is_chosen(const struct touch *touch)
{
    LLVMValueRef pointer = LLVMGetOperand(touch->inst, LLVMIsAStoreInst(touch->inst) != NULL);
    while (ir_opcode(pointer) == LLVMGetElementPtr || ir_opcode(pointer) == LLVMAddrSpaceCast)
        pointer = LLVMGetOperand(pointer, 0);
    return touch->offsets.stride || pointer != touch->holder->value;
}

static void replace_load(struct promoter *promoter, const struct touch *touch)
{
    struct ir *ir = promoter->ir;
    LLVMValueRef load = touch->inst, pointer = NULL;
    if (is_chosen(touch)) {
        LLVMSetAlignment(LLVMBuildLoad2(ir->builder, ir->i64, LLVMGetOperand(load, 0), ""),
                         LLVMGetAlignment(load));
        pointer = stray_pointer(promoter, load);
    }
    ARRAY_FOR_EACH(slot, &touch->holder->slots)
        if (is_named(touch, slot)) {
            LLVMValueRef held = ir_get(ir, slot->variable);
            pointer = pointer ? ir_select(ir, is_at(ir, touch, slot), held, pointer) : held;
        }
    /* A pointer that comes straight from a cast is taken to be in the space it was cast from. */
    LLVMReplaceAllUsesWith(load,
                           ir_offset(ir, as_type(ir, pointer, LLVMTypeOf(load)), ir_i64(ir, 0)));
}

static void replace_store(struct ir *ir, const struct touch *touch)
{
    LLVMValueRef store = touch->inst, pointer = as_type(ir, LLVMGetOperand(store, 0), ir->ptr);
    if (is_chosen(touch))
        LLVMSetAlignment(LLVMBuildStore(ir->builder, ir_i64(ir, 0), LLVMGetOperand(store, 1)),
                         LLVMGetAlignment(store));
    ARRAY_FOR_EACH(slot, &touch->holder->slots)
        if (is_named(touch, slot))
            ir_set(ir, slot->variable,
                   is_chosen(touch)
                       ? ir_select(ir, is_at(ir, touch, slot), pointer, ir_get(ir, slot->variable))
                       : pointer);
}

/* Stores `pointer` or, if that is NULL, loads one. The holder is not promoted. */
static LLVMValueRef access_memory(struct ir *ir, const struct holder *holder, int64_t offset,
                                  LLVMValueRef pointer)
{
    LLVMValueRef address = address_in(ir, holder, offset);
    LLVMValueRef access = pointer ? ir_store(ir, pointer, address) : ir_load(ir, ir->ptr, address);
    LLVMSetAlignment(access, offset % POINTER_BYTES ? 1 : POINTER_BYTES);
    return access;
}

/* Reads the slots before the copy and writes them after it, since its ends may overlap. */
static void follow_copy(struct ir *ir, const struct touch *to, const struct touch *from)
{
    const struct touch *known = to->holder->is_promoted ? to : from;
    LLVMValueRef pointers[MAX_SLOTS] = {0};
    for (size_t i = 0; i < known->holder->slots.count; i++) {
        int64_t offset = copied_offset(known, from, known->holder->slots.items[i].offset);
        if (covers(from, offset))
            pointers[i] = from->holder->is_promoted
                              ? ir_get(ir, find_slot(from->holder, offset)->variable)
                              : access_memory(ir, from->holder, offset, NULL);
    }
    ir_before(ir, LLVMGetNextInstruction(to->inst));
    for (size_t i = 0; i < known->holder->slots.count; i++) {
        const struct slot *slot = &known->holder->slots.items[i];
        if (pointers[i] && known == to)
            ir_set(ir, slot->variable, pointers[i]);
        else if (pointers[i])
            access_memory(ir, to->holder, copied_offset(from, to, slot->offset), pointers[i]);
    }
}

static bool is_promoted(const struct touch *touch)
{
    return touch->holder && touch->holder->is_promoted;
}

/* Null, with the tags of an unset variable in its offset. */
static LLVMValueRef cleared_pointer(struct ir *ir, LLVMValueRef clearing)
{
    LLVMValueRef null = LLVMConstNull(ir->ptr), byte = LLVMGetOperand(clearing, 1);
    return op_of(byte) == OP_UNSET ? ir_offset(ir, null, ir_resize(ir, byte, ir->i64)) : null;
}

static void rewrite(struct promoter *promoter, const struct touch *touch)
{
    struct ir *ir = promoter->ir;
    const struct touch *other = other_end(touch);
    ir_before(ir, touch->inst);
    if (other && !touch->is_source && (is_promoted(touch) || is_promoted(other))) {
        follow_copy(ir, touch, other);
    } else if (!is_promoted(touch)) {
        return;
    } else if (touch->is_replaced && LLVMIsALoadInst(touch->inst)) {
        replace_load(promoter, touch);
    } else if (touch->is_replaced) {
        replace_store(ir, touch);
    } else if (is_clearing(touch->inst)) {
        ARRAY_FOR_EACH(slot, &touch->holder->slots)
            if (covers(touch, slot->offset))
                ir_set(ir, slot->variable, cleared_pointer(ir, touch->inst));
    }
}

static void rewrite_all(struct promoter *promoter, LLVMValueRef fn, size_t count)
{
    struct ir *ir = promoter->ir;
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)));
    for (struct holder *holder = promoter->holders; holder < promoter->holders + count; holder++)
        for (size_t i = 0; holder->is_promoted && i < holder->slots.count; i++) {
            struct slot *slot = &holder->slots.items[i];
            slot->variable = ir_variable(ir, ir->ptr);
            ir_set(ir, slot->variable, as_type(ir, first_value(ir, holder, slot->offset), ir->ptr));
        }
    ARRAY_FOR_EACH(touch, &promoter->touches)
        rewrite(promoter, touch);
    ARRAY_FOR_EACH(touch, &promoter->touches)
        if (touch->is_replaced && is_promoted(touch))
            LLVMInstructionEraseFromParent(touch->inst);
    ssa_promote(ir, fn);
}

static bool promote_all(struct promoter *promoter, LLVMValueRef fn)
{
    size_t count = promoter->analysis.contents.referents.count;
    promoter->holders = alloc_array(count, sizeof *promoter->holders);
    for (size_t i = REFERENT_FIRST_OBJECT; i < count; i++) {
        const struct referent *referent = &promoter->analysis.contents.referents.items[i];
        LLVMValueRef value = referent->value;
        if (!referent->is_open && (LLVMIsAAllocaInst(value) ||
                                   (LLVMIsAGlobalVariable(value) && LLVMIsGlobalConstant(value) &&
                                    LLVMGetInitializer(value))))
            promoter->holders[i] = (struct holder){
                .value = value, .size_bytes = (int64_t)variable_bytes(promoter->ir, value)};
    }
    FOR_EACH_INST(inst, fn)
        add_touches(promoter, inst);
    while (spread_slots(promoter))
        continue;
    bool has_any = choose_holders(promoter, count);
    if (has_any)
        rewrite_all(promoter, fn, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_FREE(&promoter->holders[i].slots);
    free(promoter->holders);
    ARRAY_FREE(&promoter->touches);
    return has_any;
}

void pass_promote_stored_pointers(struct unit *unit)
{
    bool has_any = true;
    for (int round = 0; has_any && round < MAX_ROUNDS && points_to_is_needed(unit->fn); round++) {
        struct promoter promoter = {.ir = &unit->ir};
        has_any = points_to_find(&promoter.analysis, promoter.ir, unit->fn) &&
                  promote_all(&promoter, unit->fn);
        points_to_free(&promoter.analysis);
    }
}
