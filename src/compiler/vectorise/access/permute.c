/* Loads in which all the lanes lie close together, in an order that only the run can tell. One load
 * fetches the whole window that they lie in, and a shuffle gives each lane its element. */
#include "compiler/vectorise/access/move.h"

bool window_can_serve(const struct move *move)
{
    return !move->access.value && move->count == 1 && !(move->access.flags & ACCESS_VOLATILE);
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
