/* Fetches ahead for a loop that goes down a column, or steps by the size of the whole grid. It
 * leaves each page after one vector, so the CPU's own prefetcher never learns where it goes. The
 * same holds for a work-group that goes down the short rows of a tile. */
#include "compiler/analysis/linear.h"
#include "compiler/analysis/loop.h"
#include "compiler/vectorise/access/move.h"

enum {
    ITERATIONS_AHEAD = 4,  /* far enough to hide a miss */
    MAX_ROW_BYTES = 256,   /* a longer row would take too many prefetches */
    MIN_AHEAD_BYTES = 128, /* along a row, to get past the lines in hand */
    FAR_BYTES = 1024,      /* the CPU follows shorter steps by itself */
    MIN_TILE_ROWS = 8,     /* and fewer rows side by side */
    MAX_DEPTH = 12,        /* of the instructions that make an offset */
};

/* What a loop adds to `value` on each iteration, if that is the same in every lane and iteration.
 */
static LLVMValueRef step_of(const struct widener *w, LLVMValueRef value)
{
    struct counter counter;
    return loop_find_counter(&w->shapes.cfg, value, &counter) &&
                   cfg_block_of(&w->shapes.cfg, counter.step) < counter.header &&
                   shape_is_uniform(&w->shapes, counter.step)
               ? counter.step
               : NULL;
}

static LLVMValueRef as_long(struct widener *w, LLVMValueRef uniform)
{
    return LLVMBuildSExt(w->ir->builder, wide_first(w, uniform), w->ir->i64, "");
}

/* Builds how far a term moves on each iteration: a counter, or one times the length of a row. NULL
 * if it is neither. */
static LLVMValueRef build_step(struct widener *w, LLVMValueRef term)
{
    if (step_of(w, term))
        return as_long(w, step_of(w, term));
    for (unsigned i = 0; ir_opcode(term) == LLVMMul && i < 2; i++) {
        LLVMValueRef counter = LLVMGetOperand(term, i), length = LLVMGetOperand(term, !i);
        if (step_of(w, counter) && shape_is_uniform(&w->shapes, length) &&
            cfg_block_of(&w->shapes.cfg, length) < cfg_block_of(&w->shapes.cfg, counter))
            return ir_binary(w->ir, LLVMMul, as_long(w, step_of(w, counter)), as_long(w, length));
    }
    return NULL;
}

/* NULL unless it may be far. */
static LLVMValueRef build_step_bytes(struct widener *w, LLVMValueRef offset)
{
    struct linear_sum sum = linear_decompose(offset);
    for (const struct linear_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        LLVMValueRef step = build_step(w, term->value);
        int64_t bytes;
        step = step ? ir_binary_int(w->ir, LLVMMul, step, (int64_t)term->factor) : NULL;
        if (step &&
            (!ir_is_constant_int(step, &bytes) || bytes <= -FAR_BYTES || bytes >= FAR_BYTES))
            return step;
    }
    return NULL;
}

/* Roughly how much greater `value` is in the next work-group along dimension 0. */
static double find_group_step(const struct widener *w, LLVMValueRef value, unsigned depth)
{
    if (!depth || !LLVMIsAInstruction(value) || LLVMIsAPHINode(value))
        return 0;
    if (op_of(value) == OP_QUERY && op_constant(value, 1) == 0)
        return op_constant(value, 0) == QUERY_GLOBAL_ID ? (double)unit_extent(w->unit, 0)
                                                        : op_constant(value, 0) == QUERY_GROUP_ID;
    struct shape shape = shape_of(&w->shapes, value);
    if (shape.guess != GUESS_NONE && shape.stride)
        return find_group_step(w, LLVMGetOperand(value, shape.operand), depth - 1);
    if (!LLVMIsACastInst(value) && !LLVMIsABinaryOperator(value))
        return 0;
    double left = find_group_step(w, LLVMGetOperand(value, 0), depth - 1);
    if (LLVMIsACastInst(value))
        return left;
    double right = find_group_step(w, LLVMGetOperand(value, 1), depth - 1);
    LLVMOpcode opcode = shape_opcode(value);
    int64_t number;
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return opcode == LLVMAdd ? left + right : left - right;
    if ((opcode == LLVMMul || opcode == LLVMShl) &&
        ir_is_constant_int(LLVMGetOperand(value, 1), &number))
        return left * (opcode == LLVMMul ? (double)number : (double)(UINT64_C(1) << (number & 63)));
    return left == 0 && right == 0 ? 0 : (double)FAR_BYTES;
}

/* A thread runs the work-groups of a row in turn, so the next wants the tile beside this one. */
static LLVMValueRef build_tile_step(const struct move *move)
{
    const struct unit *unit = move->w->unit;
    if (!unit->has_barriers || unit->lane_dim || unit_extent(unit, 1) < MIN_TILE_ROWS ||
        access_space(unit, &move->access) != SPACE_GLOBAL ||
        (move->object && move->object->is_streamed))
        return NULL;
    double step = find_group_step(move->w, move->access.offset, MAX_DEPTH);
    return step > 0 && step < (double)FAR_BYTES
               ? ir_i64(move->w->ir, MAX((uint64_t)step, MIN_AHEAD_BYTES))
               : NULL;
}

/* Whether it is one of the many loads that are left when such a loop has been unrolled. Of those
 * that lie side by side in one row, only the one that starts a line counts. */
static bool is_one_of_many_rows(const struct move *move)
{
    if (move->access.value ||
        linear_decompose(move->access.offset).constant % move->w->unit->target->line_bytes)
        return false;
    unsigned count = 0;
    FOR_EACH_USE(use, move->object->handle)
        if (++count == MIN_TILE_ROWS)
            return true;
    return false;
}

/* A swept buffer is too large for the nearer caches, so the row that the next vector of work-items
 * will want arrives sooner than one on another page. For any other buffer that row would push out
 * of the cache what later iterations need, so the prefetch follows the loop. */
void prefetch_row(const struct move *move, struct row row, LLVMValueRef address)
{
    struct ir *ir = move->w->ir;
    int64_t low, span;
    row_extent(move, row, &low, &span);
    if (object_is_static(move->object) || span > MAX_ROW_BYTES)
        return;
    LLVMValueRef step = move->access.value ? NULL : build_step_bytes(move->w, move->access.offset);
    bool is_swept = move->object && move->object->is_swept && row.stride > 0;
    LLVMValueRef ahead = is_swept && (step || is_one_of_many_rows(move))
                             ? ir_int(ir->i64, MAX(span, MIN_AHEAD_BYTES))
                         : step ? ir_binary_int(ir, LLVMMul, step, ITERATIONS_AHEAD)
                                : build_tile_step(move);
    if (!ahead)
        return;
    address = ir_offset(ir, address, ahead);
    for (int64_t at = low; at < low + span; at += move->w->unit->target->line_bytes)
        memory_prefetch(ir, ir_offset(ir, address, ir_int(ir->i64, at)));
}
