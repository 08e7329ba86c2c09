#include "compiler/shadow/territory.h"

#include <string.h>

#include "compiler/analysis/loop.h"
#include "compiler/analysis/range.h"

enum {
    MAX_VISITS = 64,     /* of an offset's instructions, so that the time stays linear */
    MAX_DOMINATORS = 64, /* that are searched for limits, for the same reason */
    MAX_STEP = 1 << 16,
    MAX_COUNTER = 1 << 30, /* so that a further step cannot overflow */
};

#define MODULUS (INT64_C(1) << 32)

struct search {
    struct invariants *invariants;
    struct ir *ir;
    const struct cfg *cfg;
    int block, visits;
    struct territory *territory;
    uint32_t constant;
};

/* ---- What limits a value ---- */

static bool keeps_low_word(LLVMValueRef value)
{
    return (LLVMIsATruncInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) &&
           ir_int_bits(LLVMTypeOf(value)) >= 32 &&
           ir_int_bits(LLVMTypeOf(LLVMGetOperand(value, 0))) >= 32;
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (keeps_low_word(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

/* ID_COUNT if it is none. */
static unsigned id_number(LLVMValueRef value)
{
    return op_of(value) == OP_QUERY && op_constant(value, 0) <= QUERY_GROUP_ID
               ? (unsigned)(3 * op_constant(value, 0) + op_constant(value, 1))
               : ID_COUNT;
}

/* If `branch` goes to its successor `way` only while some value that is not negative lies below an
 * invariant, returns that as an i64, and the value in `limited`. */
static LLVMValueRef read_limit(struct search *search, LLVMValueRef branch, unsigned way,
                               LLVMValueRef *limited)
{
    LLVMValueRef test = ir_is_conditional(branch) ? LLVMGetCondition(branch) : NULL;
    LLVMIntPredicate predicate =
        LLVMIsAICmpInst(test) ? ir_signed_predicate(LLVMGetICmpPredicate(test)) : LLVMIntEQ;
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return NULL;
    unsigned lower = (predicate == LLVMIntSGT || predicate == LLVMIntSGE) ^ way;
    bool is_inclusive = (predicate == LLVMIntSLE || predicate == LLVMIntSGE) ^ way;
    LLVMValueRef bound = invariant_copy(search->invariants, LLVMGetOperand(test, !lower));
    if (!bound || ir_int_bits(LLVMTypeOf(bound)) > 64)
        return NULL;
    *limited = without_casts(LLVMGetOperand(test, lower));
    bound = invariant_resize(search->invariants, bound, search->ir->i64);
    /* The largest bound must not come round to 0. */
    return is_inclusive
               ? ir_binary_int(search->ir, LLVMAdd, ir_at_most(search->ir, bound, MODULUS), 1)
               : bound;
}

static void find_id_limits(struct search *search)
{
    const struct cfg *cfg = search->cfg;
    for (int block = search->block, i = 0; block > 0 && i < MAX_DOMINATORS;
         block = cfg->blocks[block].dominator, i++) {
        if (cfg->blocks[block].preds.count != 1)
            continue;
        LLVMValueRef branch = cfg_terminator(cfg, cfg->blocks[block].preds.items[0]), limited;
        if (!ir_is_conditional(branch) ||
            LLVMGetSuccessor(branch, 0) == LLVMGetSuccessor(branch, 1))
            continue;
        LLVMValueRef limit = read_limit(
            search, branch, LLVMGetSuccessor(branch, 0) != cfg->blocks[block].ref, &limited);
        unsigned id = limit ? id_number(limited) : ID_COUNT;
        if (id < ID_COUNT)
            search->territory->id_limits[id] = limit;
    }
}

static bool is_constant_within(LLVMValueRef value, int64_t low, int64_t high)
{
    int64_t number;
    return ir_is_constant_int(value, &number) && number >= low && number <= high;
}

/* The values that a variable has at the access: `first`, and up to `more`, an i64, above that. */
struct values {
    int64_t first;
    LLVMValueRef more; /* NULL if they are not known */
};

static struct values count_down(struct search *search, const struct counter *counter,
                                LLVMValueRef test)
{
    LLVMIntPredicate predicate = LLVMIsAICmpInst(test) ? LLVMGetICmpPredicate(test) : LLVMIntEQ;
    if ((predicate != LLVMIntSGT && predicate != LLVMIntSGE) ||
        LLVMGetOperand(test, 0) != counter->phi ||
        !is_constant_within(LLVMGetOperand(test, 1), -1, MAX_COUNTER))
        return (struct values){0};
    int64_t first = LLVMConstIntGetSExtValue(LLVMGetOperand(test, 1)) + (predicate == LLVMIntSGT);
    return (struct values){
        first, ir_int(search->ir->i64, LLVMConstIntGetSExtValue(counter->start) - first)};
}

/* A counter that might overflow gets MODULUS more. */
static struct values count_up(struct search *search, const struct counter *counter,
                              LLVMValueRef branch)
{
    struct ir *ir = search->ir;
    LLVMValueRef limited, limit = read_limit(search, branch, 0, &limited);
    if (!limit || limited != counter->phi)
        return (struct values){0};
    int64_t first = LLVMConstIntGetSExtValue(counter->start);
    LLVMValueRef more = ir_binary_int(ir, LLVMSub, limit, first + 1);
    return (struct values){first,
                           ir_select(ir, ir_compare_int(ir, LLVMIntULT, more, MAX_COUNTER - first),
                                     more, ir_i64(ir, MODULUS))};
}

static struct values find_values(struct search *search, LLVMValueRef value)
{
    const struct cfg *cfg = search->cfg;
    struct range range = range_of(search->invariants->unit, value);
    struct counter counter;
    if (range_spread(range) < MAX_COUNTER)
        return (struct values){range.low, ir_i64(search->ir, range_spread(range))};
    if (!LLVMIsAPHINode(value) || !loop_find_counter(cfg, value, &counter) ||
        !is_constant_within(counter.start, 0, MAX_COUNTER) || search->block == counter.header ||
        !cfg_is_in_loop(cfg, counter.header, search->block))
        return (struct values){0};
    LLVMValueRef branch = cfg_terminator(cfg, counter.header);
    if (!ir_is_conditional(branch) ||
        cfg_is_in_loop(cfg, counter.header, cfg_number(cfg, LLVMGetSuccessor(branch, 1))))
        return (struct values){0};
    if (is_constant_within(counter.step, -MAX_STEP, -1))
        return count_down(search, &counter, LLVMGetCondition(branch));
    return is_constant_within(counter.step, 1, MAX_STEP) ? count_up(search, &counter, branch)
                                                         : (struct values){0};
}

/* ---- Taking an offset apart ---- */

/* Of an i32 and an i64, and at most MODULUS. */
static LLVMValueRef build_span(struct ir *ir, LLVMValueRef stride, LLVMValueRef last)
{
    LLVMValueRef product =
        ir_binary(ir, LLVMMul, ir_resize(ir, stride, ir->i64), ir_at_most(ir, last, MODULUS));
    return ir_at_most(ir, product, MODULUS);
}

static LLVMValueRef scale_by(struct search *search, LLVMValueRef factor, LLVMValueRef value)
{
    LLVMValueRef copy = invariant_copy(search->invariants, without_casts(value));
    return copy ? invariant_multiply(search->invariants, factor,
                                     invariant_resize(search->invariants, copy, search->ir->i32))
                : NULL;
}

static bool add_leaf(struct search *search, LLVMValueRef value, LLVMValueRef factor)
{
    struct territory *territory = search->territory;
    LLVMValueRef term = scale_by(search, factor, value);
    if (term && LLVMIsAConstantInt(term)) {
        search->constant += (uint32_t)LLVMConstIntGetZExtValue(term);
        return true;
    }
    unsigned id = id_number(value);
    if (term || id < ID_COUNT) {
        LLVMValueRef *sum = term ? &territory->base : &territory->strides[id];
        *sum = invariant_add(search->invariants, *sum, term ? term : factor);
        return true;
    }
    struct values values = find_values(search, value);
    if (!values.more)
        return false;
    territory->slack_bytes = invariant_add(search->invariants, territory->slack_bytes,
                                           build_span(search->ir, factor, values.more));
    return add_leaf(search, ir_int(search->ir->i32, values.first), factor);
}

/* `factor` is an invariant i32. */
static bool add(struct search *search, LLVMValueRef value, LLVMValueRef factor)
{
    value = without_casts(value);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (++search->visits > MAX_VISITS)
        return false;
    if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMMul && opcode != LLVMShl)
        return add_leaf(search, value, factor);
    LLVMValueRef left = LLVMGetOperand(value, 0), right = LLVMGetOperand(value, 1), scaled;
    if (opcode == LLVMAdd || opcode == LLVMSub) {
        LLVMValueRef sign = ir_int(search->ir->i32, opcode == LLVMAdd ? 1 : -1);
        return add(search, left, factor) && add(search, right, scale_by(search, factor, sign));
    }
    if (opcode == LLVMShl && !is_constant_within(right, 0, 31))
        return add_leaf(search, value, factor);
    if (opcode == LLVMShl)
        right = ir_i32(search->ir, UINT64_C(1) << LLVMConstIntGetZExtValue(right));
    if ((scaled = scale_by(search, factor, right)))
        return add(search, left, scaled);
    scaled = scale_by(search, factor, left);
    return scaled && add(search, right, scaled);
}

bool territory_find(struct invariants *invariants, const struct cfg *cfg, int block,
                    LLVMValueRef offset, uint64_t size_bytes, struct territory *territory)
{
    struct ir *ir = &invariants->unit->ir;
    struct search search = {invariants, ir, cfg, block, .territory = territory};
    *territory = (struct territory){.base = ir_i32(ir, 0), .slack_bytes = ir_i64(ir, 0)};
    for (unsigned id = 0; id < ID_COUNT; id++)
        territory->strides[id] = territory->base;
    if (!add(&search, offset, ir_i32(ir, 1)))
        return false;
    territory->first_byte = (int32_t)search.constant;
    territory->end_byte = territory->first_byte + (int64_t)size_bytes;
    find_id_limits(&search);
    return true;
}

bool territory_join(struct invariants *invariants, struct territory *whole,
                    const struct territory *part)
{
    struct ir *ir = &invariants->unit->ir;
    if (whole->base != part->base || memcmp((const void *)whole->strides,
                                            (const void *)part->strides, sizeof part->strides) != 0)
        return false;
    for (unsigned id = 0; id < ID_COUNT; id++)
        if (whole->id_limits[id] != part->id_limits[id])
            whole->id_limits[id] = NULL;
    /* The window ends where the further of the two does. */
    int64_t end_byte = MIN(whole->end_byte, part->end_byte);
    ir_before(ir, invariants->start);
    LLVMValueRef one = ir_binary_int(ir, LLVMAdd, whole->slack_bytes, whole->end_byte - end_byte),
                 other = ir_binary_int(ir, LLVMAdd, part->slack_bytes, part->end_byte - end_byte);
    whole->slack_bytes = ir_select(ir, ir_compare(ir, LLVMIntUGT, one, other), one, other);
    whole->first_byte = MIN(whole->first_byte, part->first_byte);
    whole->end_byte = end_byte;
    return true;
}

/* ---- Whether two meet ---- */

/* An id that tells work-items apart. All are i64. */
struct axis {
    LLVMValueRef stride, last, span;
};

static LLVMValueRef build_extent(struct unit *unit, unsigned what, unsigned dim)
{
    static const unsigned extents[] = {[QUERY_GLOBAL_ID] = QUERY_GLOBAL_SIZE,
                                       [QUERY_LOCAL_ID] = QUERY_ENQUEUED_LOCAL_SIZE,
                                       [QUERY_GROUP_ID] = QUERY_GROUP_COUNT};
    struct ir *ir = &unit->ir;
    if (what == QUERY_LOCAL_ID && unit->variant.local_size[dim])
        return ir_i64(ir, unit->variant.local_size[dim]);
    return ir_resize(ir, op_build_query(unit, extents[what], dim, ir->i32), ir->i64);
}

/* A global id is the group's id times the local size, plus the local id and an invariant. */
static struct axis build_axis(struct unit *unit, const struct territory *territory, unsigned id)
{
    struct ir *ir = &unit->ir;
    unsigned what = id / 3, dim = id % 3;
    LLVMValueRef stride = territory->strides[id], global = territory->strides[dim],
                 extent = build_extent(unit, what, dim), limit = territory->id_limits[id];
    if (what == QUERY_GROUP_ID)
        global = ir_binary(ir, LLVMMul, global,
                           ir_resize(ir, build_extent(unit, QUERY_LOCAL_ID, dim), ir->i32));
    if (what != QUERY_GLOBAL_ID)
        stride = ir_binary(ir, LLVMAdd, stride, global);
    if (limit)
        extent = ir_select(ir, ir_compare(ir, LLVMIntULT, limit, extent), limit, extent);
    LLVMValueRef last = ir_binary_int(ir, LLVMSub, extent, 1);
    return (struct axis){ir_resize(ir, stride, ir->i64), last, build_span(ir, stride, last)};
}

/* Each stride must step over the window and over all that the smaller strides can add up to. */
static LLVMValueRef build_are_nested(struct ir *ir, const struct axis *axes, unsigned count,
                                     LLVMValueRef window_bytes)
{
    LLVMValueRef are_nested = NULL, total = window_bytes;
    for (const struct axis *axis = axes; axis < axes + count; axis++) {
        LLVMValueRef inner = window_bytes;
        for (const struct axis *other = axes; other < axes + count; other++) {
            if (other == axis)
                continue;
            LLVMValueRef is_inner = ir_compare(ir, LLVMIntULE, other->stride, axis->stride);
            inner =
                ir_binary(ir, LLVMAdd, inner, ir_select(ir, is_inner, other->span, ir_i64(ir, 0)));
        }
        are_nested = ir_both(ir, are_nested,
                             ir_binary(ir, LLVMOr, ir_compare_int(ir, LLVMIntEQ, axis->last, 0),
                                       ir_compare(ir, LLVMIntUGE, axis->stride, inner)));
        total = ir_binary(ir, LLVMAdd, total, axis->span);
    }
    return ir_both(ir, are_nested, ir_compare_int(ir, LLVMIntULT, total, MODULUS));
}

LLVMValueRef territory_is_exclusive(struct invariants *invariants,
                                    const struct territory *territory, bool is_local)
{
    struct unit *unit = invariants->unit;
    struct ir *ir = &unit->ir;
    bool is_by_group = is_local;
    for (unsigned id = 3 * QUERY_LOCAL_ID; id < ID_COUNT; id++)
        is_by_group |= !LLVMIsNull(territory->strides[id]);
    if (is_by_group && unit_is_regrouped(unit))
        return ir_int(ir->i1, 0);
    struct axis axes[ID_COUNT];
    unsigned first = is_by_group ? 3 * QUERY_LOCAL_ID : 0, count = is_by_group && !is_local ? 6 : 3;
    ir_before(ir, invariants->start);
    for (unsigned i = 0; i < count; i++)
        axes[i] = build_axis(unit, territory, first + i);
    return build_are_nested(ir, axes, count,
                            ir_binary_int(ir, LLVMAdd, territory->slack_bytes,
                                          territory->end_byte - territory->first_byte));
}
