/* Atomics. When all lanes name one counter, their operands are combined first, and one atomic
 * instruction serves the vector; each lane then gets what it would have seen had the lanes gone in
 * turn. */
#include "compiler/vectorise/widen.h"

static LLVMValueRef identity(LLVMAtomicRMWBinOp atomic, LLVMTypeRef type)
{
    int64_t lowest = (int64_t)(UINT64_MAX << (ir_int_bits(type) - 1));
    if (atomic == LLVMAtomicRMWBinOpMax || atomic == LLVMAtomicRMWBinOpMin)
        return ir_int(type, atomic == LLVMAtomicRMWBinOpMax ? lowest : ~lowest);
    return ir_int(type,
                  atomic == LLVMAtomicRMWBinOpAnd || atomic == LLVMAtomicRMWBinOpUMin ? -1 : 0);
}

/* Moves each lane's value up by `distance` lanes, and fills in from `empty`. */
static LLVMValueRef shift_up(struct widener *w, LLVMValueRef values, LLVMValueRef empty,
                             unsigned distance)
{
    int indices[ABI_MAX_LANES];
    for (unsigned i = 0; i < w->width; i++)
        indices[i] = (int)(i < distance ? w->width + i : i - distance);
    return wide_shuffle(w, values, empty, indices, w->width);
}

static void widen_shared(struct widener *w, LLVMValueRef inst, struct access access)
{
    struct ir *ir = w->ir;
    LLVMValueRef empty = wide_splat(w, identity(access.atomic, access.type));
    LLVMValueRef scan = mask_blend(w, w->mask, wide_part(w, access.value, 0), empty);
    unsigned combination =
        access.atomic == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : access.atomic;
    for (unsigned distance = 1; distance < w->width; distance *= 2)
        scan = atomic_apply(ir, combination, scan, shift_up(w, scan, empty, distance));
    access.handle = wide_first(w, access.handle);
    access.offset = wide_first(w, access.offset);
    access.lanes = mask_bits(w, w->mask);
    access.value = ir_component(ir, scan, w->width - 1);
    LLVMValueRef old = wide_splat(w, access_build(w->unit, &access));
    wide_define(w, inst)->parts[0] =
        atomic_apply(ir, access.atomic, old, shift_up(w, scan, empty, 1));
}

void widen_atomic(struct widener *w, LLVMValueRef inst)
{
    struct access access;
    access_read(inst, &access);
    bool is_shared = shape_is_uniform(&w->shapes, access.handle) &&
                     shape_is_uniform(&w->shapes, access.offset) &&
                     !access_may_be_private(w->unit, &access);
    if (is_shared && atomic_is_arithmetic(access.atomic))
        widen_shared(w, inst, access);
    else
        widen_each_lane(w, inst);
}
