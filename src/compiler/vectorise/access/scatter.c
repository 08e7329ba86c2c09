/* Finds the indices of lanes that lie apart, and tests each. Both take 32 bits where they can, so
 * that a register holds twice as many. */
#include "compiler/ir/address.h"
#include "compiler/vectorise/access/move.h"

enum { NEAR_STEPS = 1 << 30 }; /* two counts below this add up within 32 bits */

/* The low 32 bits of a 64-bit offset, computed in 32 bits as far as that goes. */
static LLVMValueRef narrowed(struct widener *w, LLVMValueRef value, unsigned depth)
{
    struct ir *ir = w->ir;
    LLVMTypeRef type = LLVMVectorType(ir->i32, w->width);
    LLVMOpcode opcode = LLVMIsAInstruction(value) && depth && !shape_is_uniform(&w->shapes, value)
                            ? shape_opcode(value)
                            : 0;
    if ((opcode == LLVMSExt || opcode == LLVMZExt) &&
        LLVMTypeOf(LLVMGetOperand(value, 0)) != ir->i1)
        return LLVMBuildIntCast2(ir->builder, wide_part(w, LLVMGetOperand(value, 0), 0), type,
                                 opcode == LLVMSExt, "");
    int64_t shift;
    if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul ||
        (opcode == LLVMShl && ir_is_constant_int(LLVMGetOperand(value, 1), &shift) && shift < 32)) {
        LLVMValueRef left = narrowed(w, LLVMGetOperand(value, 0), depth - 1);
        return ir_binary(ir, opcode, left, narrowed(w, LLVMGetOperand(value, 1), depth - 1));
    }
    struct shape shape = shape_of(&w->shapes, value);
    if (shape.kind > SHAPE_AFFINE)
        return ir_resize(ir, wide_part(w, value, 0), type);
    return ir_binary(ir, LLVMAdd, wide_splat(w, ir_resize(ir, wide_first(w, value), ir->i32)),
                     wide_steps(w, ir->i32, shape.stride));
}

static struct scatter scatter_by_index(struct move *move, struct indexed form, LLVMValueRef limit)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    int64_t scale = MIN(form.scale & -form.scale, 8), factor = form.scale / scale;
    LLVMValueRef index = LLVMBuildIntCast2(ir->builder, wide_part(w, form.index, 0),
                                           LLVMVectorType(ir->i32, w->width), form.is_signed, "");
    if (limit)
        index = memory_absorb_bias(ir, &form, index);
    LLVMValueRef passes =
        limit ? ir_compare(ir, LLVMIntULT, index,
                           wide_splat(w, memory_index_limit(ir, form, limit, INT32_MAX / factor)))
              : NULL;
    return (struct scatter){ir_binary_int(ir, LLVMMul, index, factor), passes, scale, form.bias,
                            NULL};
}

static struct scatter scatter_by_offset(struct move *move, LLVMValueRef limit)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef offset = move->access.offset;
    bool is_small =
        object_is_static(move->object) && move->object->size_bytes <= INT32_MAX / ABI_MAX_LANES;
    if (!limit && !is_small)
        return (struct scatter){.indices = wide_part(w, offset, 0), .scale = 1};
    int64_t scale = is_small ? 1 : MIN(move->access.alignment, 8);
    struct scatter scatter = {.scale = scale};
    if (limit)
        scatter.passes = ir_compare(ir, LLVMIntULT, wide_part(w, offset, 0),
                                    wide_splat(w, ir_at_most(ir, limit, INT32_MAX * scale)));
    if (is_small)
        scatter.indices = memory_spread(w->unit, move->object, narrowed(w, offset, 6));
    else
        scatter.indices = ir_resize(ir,
                                    ir_binary_int(ir, LLVMLShr, wide_part(w, offset, 0),
                                                  ir_trailing_zeros((uint64_t)scale)),
                                    LLVMVectorType(ir->i32, w->width));
    return scatter;
}

/* Whether a 64-bit offset is a 32-bit count of steps, with a bit to spare. */
static LLVMValueRef is_near(struct ir *ir, LLVMValueRef offset, int64_t scale)
{
    return ir_compare_int(ir, LLVMIntULT, ir_binary_int(ir, LLVMAdd, offset, NEAR_STEPS * scale),
                          2 * scale * NEAR_STEPS);
}

/* In `row[i]`, where each work-item has a row of its own, all that takes 64 bits can be done before
 * the loop. The sum cannot wrap around to below NEAR_STEPS. False for any other offset. */
static bool scatter_by_row(struct move *move, LLVMValueRef limit, struct scatter *scatter)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    const struct cfg *cfg = &w->shapes.cfg;
    LLVMValueRef offset = move->access.offset;
    if (!limit || object_is_static(move->object) || !ir_is_sum(offset))
        return false;
    int loop = cfg->blocks[cfg_block_of(cfg, offset)].loop;
    unsigned side = cfg_block_of(cfg, LLVMGetOperand(offset, 0)) >= loop;
    LLVMValueRef row = LLVMGetOperand(offset, side), within = LLVMGetOperand(offset, !side);
    struct indexed form = memory_index_of(ir, within);
    bool is_shared = shape_is_uniform(&w->shapes, within);
    int64_t scale = is_shared ? MIN(move->access.alignment, 8) : form.scale;
    unsigned shift = ir_trailing_zeros((uint64_t)scale);
    if (cfg_block_of(cfg, row) >= loop || scale > 8 || scale != 1 << shift ||
        known_zeros(row) < shift ||
        (is_shared ? known_zeros(within) < shift : !form.is_signed || form.bias))
        return false;
    LLVMValueRef rows = wide_part(w, row, 0), steps;
    LLVMValueRef count =
        memory_index_limit(ir, (struct indexed){.scale = scale}, limit, NEAR_STEPS);
    if (is_shared) {
        within = wide_first(w, within);
        steps = wide_splat(w, ir_resize(ir, ir_binary_int(ir, LLVMLShr, within, shift), ir->i32));
    } else {
        steps = wide_part(w, form.index, 0);
    }
    LLVMValueRef index = ir_binary(
        ir, LLVMAdd, ir_resize(ir, ir_binary_int(ir, LLVMLShr, rows, shift), LLVMTypeOf(steps)),
        steps);
    LLVMValueRef counts = ir_select(ir, is_near(ir, rows, scale), wide_splat(w, count),
                                    LLVMConstNull(LLVMTypeOf(steps)));
    *scatter = (struct scatter){index, ir_compare(ir, LLVMIntULT, index, counts), scale, 0,
                                is_shared ? is_near(ir, within, scale) : NULL};
    return true;
}

struct scatter scatter_of(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    LLVMValueRef limit =
        is_checked(move) ? memory_limit(w->unit, &access, (uint64_t)move->bytes) : NULL;
    struct indexed form;
    bool has_index = memory_is_indexed(access.offset, &form) &&
                     (limit || object_is_static(move->object) ||
                      (form.is_signed && form.scale <= 8 && (form.scale & (form.scale - 1)) == 0));
    struct scatter scatter;
    if (has_index && !is_private(move))
        scatter = scatter_by_index(move, form, limit);
    else if (!scatter_by_row(move, limit, &scatter))
        scatter = scatter_by_offset(move, limit);
    if (limit && has_index && is_private(move))
        scatter.passes = scatter_by_index(move, form, limit).passes;
    if (is_private(move))
        scatter.indices = ir_binary(ir, LLVMAdd, scatter.indices,
                                    wide_steps(w, LLVMGetElementType(LLVMTypeOf(scatter.indices)),
                                               (int64_t)move->object->lane_bytes));
    if (limit)
        scatter.passes = ir_both(
            ir, scatter.passes, memory_is_aligned(w->unit, &access, narrowed(w, access.offset, 6)));
    return scatter;
}
