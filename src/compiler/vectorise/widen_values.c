/* The forms that values and masks take in vectorised code. */
#include <assert.h>

#include "base/alloc.h"
#include "compiler/vectorise/widen.h"

struct wide *wide_define(struct widener *w, LLVMValueRef inst)
{
    struct wide *wide = map_get(&w->values, inst);
    if (!wide) {
        wide = alloc_zeroed(sizeof *wide +
                            ir_component_count(LLVMTypeOf(inst)) * sizeof(LLVMValueRef));
        map_put(&w->values, inst, wide);
    }
    return wide;
}

LLVMValueRef wide_first(struct widener *w, LLVMValueRef value)
{
    const struct wide *wide = map_get(&w->values, value);
    assert(wide ? wide->first != NULL : !LLVMIsAInstruction(value));
    return wide ? wide->first : value;
}

LLVMValueRef wide_holds(struct widener *w, LLVMValueRef value)
{
    const struct wide *wide = map_get(&w->values, value);
    return wide ? wide->holds : NULL;
}

LLVMTypeRef wide_part_type(const struct widener *w, LLVMTypeRef component)
{
    return component == w->ir->i1 ? w->mask_type : LLVMVectorType(component, w->width);
}

LLVMValueRef wide_shuffle(struct widener *w, LLVMValueRef one, LLVMValueRef other,
                          const int *indices, unsigned count)
{
    OWNED LLVMValueRef *constants = alloc_array(count, sizeof *constants);
    for (unsigned i = 0; i < count; i++)
        constants[i] = indices[i] < 0 ? LLVMGetPoison(w->ir->i32) : ir_int(w->ir->i32, indices[i]);
    LLVMValueRef order = LLVMConstVector(constants, count);
    return LLVMBuildShuffleVector(w->ir->builder, one,
                                  other ? other : LLVMGetPoison(LLVMTypeOf(one)), order, "");
}

LLVMValueRef wide_slice(struct widener *w, LLVMValueRef vector, unsigned first, unsigned count)
{
    int indices[ABI_MAX_LANES];
    unsigned length = LLVMGetVectorSize(LLVMTypeOf(vector));
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)((first + i) % length);
    return wide_shuffle(w, vector, NULL, indices, count);
}

/* The result's length is a power of two, with anything after the last of `vectors`. */
LLVMValueRef wide_concat(struct widener *w, const LLVMValueRef *vectors, unsigned count)
{
    if (count == 1)
        return vectors[0];
    unsigned half = 1;
    while (2 * half < count)
        half *= 2;
    OWNED LLVMValueRef *padded = alloc_array(half, sizeof *padded);
    for (unsigned i = 0; i < half; i++)
        padded[i] = half + i < count ? vectors[half + i] : LLVMGetPoison(LLVMTypeOf(vectors[0]));
    LLVMValueRef low = wide_concat(w, vectors, half), high = wide_concat(w, padded, half);
    unsigned length = 2 * LLVMGetVectorSize(LLVMTypeOf(low));
    OWNED int *indices = alloc_array(length, sizeof *indices);
    for (unsigned i = 0; i < length; i++)
        indices[i] = (int)i;
    return wide_shuffle(w, low, high, indices, length);
}

LLVMValueRef wide_splat(struct widener *w, LLVMValueRef scalar)
{
    static const int zeros[ABI_MAX_LANES];
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), w->width));
    return wide_shuffle(w, ir_with_component(w->ir, empty, 0, scalar), NULL, zeros, w->width);
}

LLVMValueRef wide_real(struct widener *w, LLVMTypeRef type, double number)
{
    return wide_splat(w, LLVMConstReal(LLVMGetElementType(type), number));
}

LLVMValueRef wide_steps(const struct widener *w, LLVMTypeRef type, int64_t stride)
{
    LLVMValueRef steps[ABI_MAX_LANES];
    for (unsigned i = 0; i < w->width; i++)
        steps[i] = ir_int(type, i * stride);
    return LLVMConstVector(steps, w->width);
}

LLVMValueRef wide_part(struct widener *w, LLVMValueRef value, unsigned component)
{
    struct ir *ir = w->ir;
    struct shape shape = shape_of(&w->shapes, value);
    if (shape.kind == SHAPE_UNIFORM) {
        LLVMValueRef scalar = ir_component(ir, wide_first(w, value), component);
        if (LLVMTypeOf(scalar) == ir->i1 && !w->has_mask_registers)
            scalar = LLVMBuildSExt(ir->builder, scalar, LLVMGetElementType(w->mask_type), "");
        return wide_splat(w, scalar);
    }
    if (shape.kind == SHAPE_AFFINE)
        return ir_binary(ir, LLVMAdd, wide_splat(w, wide_first(w, value)),
                         wide_steps(w, LLVMTypeOf(value), shape.stride));
    struct wide *wide = map_get(&w->values, value);
    if (shape.kind == SHAPE_LIKELY && wide->block != ir_here(ir)) {
        widen_varying(w, value, wide);
        wide->block = ir_here(ir);
    }
    if (!wide->whole)
        return wide->parts[component];
    LLVMValueRef part = wide_split(w, wide->whole, component);
    return LLVMGetElementType(LLVMTypeOf(part)) == ir->i1 ? mask_of(w, part) : part;
}

LLVMValueRef wide_plain_part(struct widener *w, LLVMValueRef value, unsigned component)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    component = ir_is_vector(type) ? component : 0;
    LLVMValueRef part = wide_part(w, value, component);
    return ir_component_type(type, component) == w->ir->i1 ? mask_flags(w, part) : part;
}

LLVMValueRef mask_of(struct widener *w, LLVMValueRef flags)
{
    return LLVMBuildSExt(w->ir->builder, flags, w->mask_type, "");
}

LLVMValueRef mask_flags(struct widener *w, LLVMValueRef mask)
{
    mask = mask ? mask : ir_int(w->mask_type, -1);
    return w->has_mask_registers ? mask : ir_compare_int(w->ir, LLVMIntSLT, mask, 0);
}

static LLVMValueRef packed(struct widener *w, LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMIntTypeInContext(w->ir->context, w->width);
    return mask ? LLVMBuildBitCast(w->ir->builder, mask_flags(w, mask), type, "")
                : ir_int(type, -1);
}

LLVMValueRef mask_bits(struct widener *w, LLVMValueRef mask)
{
    return ir_resize(w->ir, packed(w, mask), w->ir->i64);
}

LLVMValueRef mask_first_lane(struct widener *w, LLVMValueRef mask)
{
    return ir_intrinsic(w->ir, "llvm.cttz",
                        (LLVMValueRef[]){mask_bits(w, mask), ir_int(w->ir->i1, 1)}, 2);
}

LLVMValueRef mask_last_lane(struct widener *w, LLVMValueRef mask)
{
    LLVMValueRef args[] = {mask_bits(w, mask), ir_int(w->ir->i1, 1)};
    return ir_binary_int(w->ir, LLVMXor, ir_intrinsic(w->ir, "llvm.ctlz", args, COUNT(args)), 63);
}

/* Folds a mask of several registers into one with `opcode`, which is cheaper than packing it. */
static LLVMValueRef packed_together(struct widener *w, LLVMValueRef mask, LLVMOpcode opcode)
{
    unsigned count = w->width;
    if (!mask || w->has_mask_registers)
        return packed(w, mask);
    unsigned lanes = 32 * w->unit->target->lanes / ir_int_bits(LLVMGetElementType(w->mask_type));
    for (; count > lanes; count /= 2) {
        int indices[ABI_MAX_LANES];
        for (unsigned i = 0; i < count; i++)
            indices[i] = (int)i;
        mask = ir_binary(w->ir, opcode, wide_shuffle(w, mask, NULL, indices, count / 2),
                         wide_shuffle(w, mask, NULL, indices + count / 2, count / 2));
    }
    return LLVMBuildBitCast(w->ir->builder, mask_flags(w, mask),
                            LLVMIntTypeInContext(w->ir->context, count), "");
}

LLVMValueRef mask_any(struct widener *w, LLVMValueRef mask)
{
    return ir_compare_int(w->ir, LLVMIntNE, packed_together(w, mask, LLVMOr), 0);
}

LLVMValueRef mask_all(struct widener *w, LLVMValueRef mask)
{
    return ir_compare_int(w->ir, LLVMIntEQ, packed_together(w, mask, LLVMAnd), -1);
}

LLVMValueRef mask_blend(struct widener *w, LLVMValueRef mask, LLVMValueRef on, LLVMValueRef off)
{
    return mask ? ir_select(w->ir, mask_flags(w, mask), on, off) : on;
}
