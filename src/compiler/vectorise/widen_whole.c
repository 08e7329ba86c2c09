/* Keeps OpenCL's vectors whole: the float4s of all lanes lie one after another in one long vector,
 * as they do in memory. Code that treats all components alike then needs no shuffles. Any other
 * instruction still gets the parts, which are taken out where it asks for them. */
#include "compiler/vectorise/widen.h"

bool wide_is_whole(const struct widener *w, LLVMTypeRef type)
{
    return w->unit->has_whole_vectors && ir_is_vector(type);
}

LLVMTypeRef wide_whole_type(const struct widener *w, LLVMTypeRef type)
{
    return LLVMVectorType(ir_component_type(type, 0), ir_component_count(type) * w->width);
}

/* A shuffle that gives each lane `count` elements. Element `c` of a lane comes from
 * `starts[c] + lane * step`. */
static LLVMValueRef shuffle_lanes(struct widener *w, LLVMValueRef one, LLVMValueRef other,
                                  const int *starts, unsigned count, unsigned step)
{
    int indices[MAX_WHOLE_ELEMENTS];
    for (unsigned i = 0; i < count * w->width; i++)
        indices[i] = starts[i % count] + (int)(i / count * step);
    return wide_shuffle(w, one, other, indices, count * w->width);
}

LLVMValueRef wide_repeat(struct widener *w, LLVMValueRef part, unsigned count)
{
    return shuffle_lanes(w, part, NULL, (const int[MAX_COMPONENTS]){0}, count, 1);
}

LLVMValueRef wide_split(struct widener *w, LLVMValueRef whole, unsigned component)
{
    return shuffle_lanes(w, whole, NULL, &(int){(int)component}, 1,
                         LLVMGetVectorSize(LLVMTypeOf(whole)) / w->width);
}

/* If all parts were shuffled out of one vector, one shuffle of that makes the whole. */
static LLVMValueRef join_shuffles(struct widener *w, const LLVMValueRef *parts, unsigned count)
{
    for (unsigned c = 0; c < count; c++)
        if (!LLVMIsAShuffleVectorInst(parts[c]) || !LLVMIsPoison(LLVMGetOperand(parts[c], 1)) ||
            LLVMGetOperand(parts[c], 0) != LLVMGetOperand(parts[0], 0))
            return NULL;
    int indices[MAX_WHOLE_ELEMENTS];
    for (unsigned i = 0; i < count * w->width; i++)
        indices[i] = LLVMGetMaskValue(parts[i % count], i / count);
    return wide_shuffle(w, LLVMGetOperand(parts[0], 0), NULL, indices, count * w->width);
}

/* A load has several ways, whose parts meet in phis. Each way joins its own. The kernel's own phis
 * are still variables, so this cannot go round a loop. */
static LLVMValueRef join_phis(struct widener *w, const LLVMValueRef *parts, unsigned count)
{
    struct ir *ir = w->ir;
    for (unsigned c = 0; c < count; c++)
        if (!LLVMIsAPHINode(parts[c]) ||
            LLVMGetInstructionParent(parts[c]) != LLVMGetInstructionParent(parts[0]))
            return NULL;
    LLVMBasicBlockRef here = ir_here(ir);
    LLVMPositionBuilderBefore(ir->builder, parts[0]);
    LLVMTypeRef component = LLVMGetElementType(LLVMTypeOf(parts[0]));
    LLVMValueRef whole = LLVMBuildPhi(ir->builder, LLVMVectorType(component, count * w->width), "");
    for (unsigned i = 0; i < LLVMCountIncoming(parts[0]); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(parts[0], i);
        LLVMValueRef own[MAX_COMPONENTS] = {0}, branch = LLVMGetBasicBlockTerminator(from);
        for (unsigned c = 0; c < count; c++)
            own[c] = ir_incoming(parts[c], from);
        LLVMInstructionRemoveFromParent(branch);
        ir_at_end(ir, from);
        ir_add_incoming(whole, wide_join(w, own, count), from);
        ir_insert(ir, branch);
    }
    ir_at_end(ir, here);
    return whole;
}

LLVMValueRef wide_join(struct widener *w, const LLVMValueRef *parts, unsigned count)
{
    LLVMValueRef whole = join_shuffles(w, parts, count);
    whole = whole ? whole : join_phis(w, parts, count);
    if (whole)
        return whole;
    int starts[MAX_COMPONENTS];
    for (unsigned c = 0; c < count; c++)
        starts[c] = (int)(c * w->width);
    return shuffle_lanes(w, wide_concat(w, parts, count), NULL, starts, count, 1);
}

LLVMValueRef wide_whole(struct widener *w, LLVMValueRef value)
{
    static const int in_order[MAX_COMPONENTS] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    unsigned count = ir_component_count(LLVMTypeOf(value));
    if (!ir_is_vector(LLVMTypeOf(value)))
        return wide_plain_part(w, value, 0);
    if (shape_is_uniform(&w->shapes, value))
        return shuffle_lanes(w, wide_first(w, value), NULL, in_order, count, 0);
    if (wide_define(w, value)->whole)
        return wide_define(w, value)->whole;
    LLVMValueRef parts[MAX_COMPONENTS] = {0};
    for (unsigned c = 0; c < count; c++)
        parts[c] = wide_plain_part(w, value, c);
    return wide_join(w, parts, count);
}

static LLVMValueRef widen_swizzle(struct widener *w, LLVMValueRef inst)
{
    LLVMValueRef one = LLVMGetOperand(inst, 0);
    unsigned count = ir_component_count(LLVMTypeOf(inst));
    int given = (int)ir_component_count(LLVMTypeOf(one)), starts[MAX_COMPONENTS];
    for (unsigned c = 0; c < count; c++) {
        int from = MAX(LLVMGetMaskValue(inst, c), 0);
        starts[c] = from / given * given * (int)w->width + from % given;
    }
    one = wide_whole(w, one);
    return shuffle_lanes(w, one, wide_whole(w, LLVMGetOperand(inst, 1)), starts, count,
                         (unsigned)given);
}

static LLVMValueRef widen_insert(struct widener *w, LLVMValueRef inst)
{
    int64_t index;
    if (!ir_is_constant_int(LLVMGetOperand(inst, 2), &index))
        return NULL;
    unsigned count = ir_component_count(LLVMTypeOf(inst));
    int starts[MAX_COMPONENTS];
    for (unsigned c = 0; c < count; c++)
        starts[c] = (int)(c == index ? count * w->width + c : c);
    LLVMValueRef element = wide_repeat(w, wide_plain_part(w, LLVMGetOperand(inst, 1), 0), count);
    return shuffle_lanes(w, wide_whole(w, LLVMGetOperand(inst, 0)), element, starts, count, count);
}

static LLVMValueRef widen_select(struct widener *w, LLVMValueRef inst)
{
    LLVMValueRef condition = LLVMGetOperand(inst, 0), flags;
    if (ir_is_vector(LLVMTypeOf(condition)))
        flags = wide_whole(w, condition);
    else if (shape_is_uniform(&w->shapes, condition))
        flags = wide_first(w, condition);
    else
        flags = mask_flags(
            w, wide_repeat(w, wide_part(w, condition, 0), ir_component_count(LLVMTypeOf(inst))));
    LLVMValueRef yes = wide_whole(w, LLVMGetOperand(inst, 1));
    return ir_select(w->ir, flags, yes, wide_whole(w, LLVMGetOperand(inst, 2)));
}

/* Flags and integers of odd sizes are packed into bits, which is left to the parts. */
static bool is_in_bytes(const struct ir *ir, LLVMTypeRef type)
{
    LLVMTypeRef component = ir_component_type(type, 0);
    uint64_t bytes = ir_store_bytes(ir, component);
    return !ir_int_bits(component) ||
           (ir_int_bits(component) == 8 * bytes && !(bytes & (bytes - 1)));
}

static LLVMValueRef widen_bit_cast(struct widener *w, LLVMValueRef inst)
{
    LLVMValueRef from = LLVMGetOperand(inst, 0);
    if (!is_in_bytes(w->ir, LLVMTypeOf(inst)) || !is_in_bytes(w->ir, LLVMTypeOf(from)))
        return NULL;
    /* A component that was never set must not spoil those that it is joined with. */
    from = LLVMBuildFreeze(w->ir->builder, wide_whole(w, from), "");
    return LLVMBuildBitCast(w->ir->builder, from, wide_whole_type(w, LLVMTypeOf(inst)), "");
}

static LLVMValueRef build_whole(struct widener *w, LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    switch (opcode) {
    case LLVMShuffleVector:
        return widen_swizzle(w, inst);
    case LLVMInsertElement:
        return widen_insert(w, inst);
    case LLVMSelect:
        return widen_select(w, inst);
    case LLVMBitCast:
        return widen_bit_cast(w, inst);
    case LLVMFreeze:
        return LLVMBuildFreeze(w->ir->builder, wide_whole(w, LLVMGetOperand(inst, 0)), "");
    default:
        return widen_lanewise(w, inst, WHOLE);
    }
}

bool widen_whole(struct widener *w, LLVMValueRef inst, struct wide *wide)
{
    if (wide_is_whole(w, LLVMTypeOf(inst)))
        return (wide->whole = build_whole(w, inst)) != NULL;
    return LLVMIsABitCastInst(inst) && wide_is_whole(w, LLVMTypeOf(LLVMGetOperand(inst, 0))) &&
           (wide->parts[0] = widen_bit_cast(w, inst)) != NULL;
}
