/* Loads in which all the lanes lie close together, in an order that only the run can tell. One load
 * fetches the whole window that they lie in, and a shuffle gives each lane its element. */
#include "compiler/vectorise/access/move.h"

enum { MAX_INDEX_STEPS = 6 }; /* instructions from a line to an index */

bool window_can_serve(const struct move *move)
{
    return !move->access.value && move->count == 1 && !(move->access.flags & ACCESS_VOLATILE);
}

/* Whether `inst` keeps its first operand's lanes in order, and moves them no further apart. */
static bool is_flattening(LLVMValueRef inst)
{
    int64_t number;
    LLVMOpcode opcode = ir_opcode(inst);
    if (opcode == LLVMAnd)
        return ir_is_constant_int(LLVMGetOperand(inst, 1), &number) && number < 0;
    return opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMUDiv || opcode == LLVMSDiv ||
           opcode == LLVMSub;
}

static bool is_gradual(const struct shapes *shapes, LLVMValueRef value, unsigned depth)
{
    struct shape shape = shape_of(shapes, value);
    if (shape_is_linear(shape))
        return shape.stride == 1 && shape.stray != STRAY_ANYWHERE;
    bool is_symmetric = ir_is_sum(value) || ir_is_intrinsic(value, "llvm.smin") ||
                        ir_is_intrinsic(value, "llvm.smax") || ir_is_intrinsic(value, "llvm.umin");
    if (!depth || (!is_symmetric && !is_flattening(value)))
        return false;
    unsigned own = is_symmetric && shape_is_uniform(shapes, LLVMGetOperand(value, 0));
    return shape_is_uniform(shapes, LLVMGetOperand(value, !own)) &&
           is_gradual(shapes, LLVMGetOperand(value, own), depth - 1);
}

bool window_suits_index(const struct move *move)
{
    struct indexed form = memory_index_of(move->w->ir, move->access.offset);
    return window_can_serve(move) && !is_private(move) && form.index != move->access.offset &&
           form.scale == move->bytes && is_gradual(&move->w->shapes, form.index, MAX_INDEX_STEPS);
}

unsigned window_length(const struct move *move)
{
    const struct target *target = move->w->unit->target;
    return (move->bytes < 4 ? target->narrow_shuffle_bytes : 4 * target->lanes) /
           (unsigned)move->bytes;
}

/* LLVM has no such operation, but makes one instruction of this if it cannot see into the operands.
 * Only the low bits of each index count. */
static LLVMValueRef permute(struct ir *ir, LLVMValueRef window, LLVMValueRef indices)
{
    unsigned length = LLVMGetVectorSize(LLVMTypeOf(window));
    LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(window));
    indices = ir_fence(ir, ir_binary_int(ir, LLVMAnd, indices, length - 1));
    window = ir_fence(ir, window);
    for (unsigned i = 0; i < length; i++)
        result = ir_with_component(
            ir, result, i,
            LLVMBuildExtractElement(ir->builder, window, ir_component(ir, indices, i), ""));
    return ir_fence(ir, result);
}

static LLVMTypeRef bits_type(const struct move *move, unsigned count)
{
    return LLVMVectorType(LLVMIntTypeInContext(move->w->ir->context, 8 * (unsigned)move->bytes),
                          count);
}

static void join(struct move *move, const LLVMValueRef *pieces, unsigned count)
{
    struct widener *w = move->w;
    move->parts[0] =
        LLVMBuildBitCast(w->ir->builder, wide_slice(w, wide_concat(w, pieces, count), 0, w->width),
                         wide_part_type(w, move->component), "");
}

LLVMValueRef window_starts(const struct move *move, LLVMValueRef indices, bool is_descending)
{
    unsigned length = MIN(window_length(move), move->w->width);
    int lanes[ABI_MAX_LANES];
    for (unsigned i = 0; i < move->w->width; i++)
        lanes[i] = (int)(i / length * length + (is_descending ? length - 1 : 0));
    return wide_shuffle(move->w, indices, NULL, lanes, move->w->width);
}

void move_windows(struct move *move, LLVMValueRef base, LLVMValueRef starts, int64_t scale,
                  LLVMValueRef within)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    unsigned length = window_length(move), count = DIVIDE_UP(w->width, length);
    LLVMValueRef pieces[ABI_MAX_LANES];
    within = ir_resize(ir, within, bits_type(move, w->width));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef start = ir_resize(ir, ir_component(ir, starts, i * length), ir->i64);
        LLVMValueRef window =
            ir_load(ir, bits_type(move, length),
                    ir_offset(ir, base, ir_binary_int(ir, LLVMMul, start, scale)));
        pieces[i] = permute(ir, window, wide_slice(w, within, i * length, length));
    }
    join(move, pieces, count);
}
