/* Checks a load or a store for a whole vector, and chooses how to make it.
 *
 * Each has a quick way, behind one test, and leaves all that fails the test to the host, which goes
 * lane by lane. So the test may be stricter than the truth. Lanes in a row are tested as a range,
 * with scalar instructions, active or not; scattered lanes are tested each, as a vector. */
#include "compiler/ir/address.h"
#include "compiler/vectorise/move.h"

enum {
    MAX_USES_SEARCHED = 256, /* of a private object, so that the time stays linear */
    MAX_MEMBER_STEPS = 16,   /* instructions from a private load to an offset */
    NEAR_STEPS = 1 << 30,    /* two counts below this add up within 32 bits */
};

static bool is_checked(const struct move *move)
{
    return !(move->access.flags & ACCESS_UNCHECKED);
}

static bool is_private(const struct move *move)
{
    return move->object && move->object->home == HOME_PRIVATE;
}

static struct access in_vector_code(const struct move *move)
{
    struct access access = move->access;
    access.handle = wide_first(move->w, access.handle);
    return access;
}

static LLVMValueRef base_of(const struct move *move)
{
    struct access access = in_vector_code(move);
    return memory_base(move->w->unit, &access);
}

/* Every access has this code beside it, so it is kept short: where it can, the host works the
 * offsets out. */
static unsigned pass_offsets(struct move *move)
{
    struct widener *w = move->w;
    struct indexed form = memory_index_of(w->ir, move->access.offset);
    struct shape shape = shape_of(&w->shapes, form.index);
    bool has_stride = shape.kind == SHAPE_AFFINE;
    ir_store(w->ir, has_stride ? wide_first(w, form.index) : wide_part(w, form.index, 0),
             MEMORY_IN_FRAME(w->unit, offsets));
    unsigned number = memory_add_site(w->unit, &move->access, form);
    struct abi_site *site = &w->unit->sites.items[number];
    site->width = w->width;
    site->index_stride = has_stride ? (uint64_t)shape.stride : 0;
    return number;
}

static void transfer(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef data = MEMORY_IN_FRAME(w->unit, data), places[MAX_COMPONENTS];
    unsigned site = pass_offsets(move);
    for (unsigned c = 0; c < move->count; c++) {
        places[c] = ir_offset(ir, data, ir_int(ir->i64, move->component_bytes * c * w->width));
        if (move->access.value)
            ir_store(ir, move->parts[c], places[c]);
    }
    op_build(w->unit, OP_TRANSFER, ir->none,
             (LLVMValueRef[]){ir_i32(ir, site), wide_first(w, move->access.handle),
                              mask_bits(w, w->mask)},
             3);
    for (unsigned c = 0; !move->access.value && c < move->count; c++)
        move->parts[c] = ir_load(ir, wide_part_type(w, move->component), places[c]);
}

/* Two ways of making one access. Without a test there is only the first. */
struct ways {
    LLVMBasicBlockRef second, after;
};

static struct ways begin_first_way(struct ir *ir, LLVMValueRef test, bool is_doubtful)
{
    if (!test)
        return (struct ways){0};
    LLVMBasicBlockRef after = ir_new_block(ir, ""), second = ir_new_block(ir, "slow"),
                      first = ir_new_block(ir, "quick");
    if (is_doubtful)
        LLVMBuildCondBr(ir->builder, test, first, second);
    else
        ir_branch_usually(ir, test, first, second);
    ir_at_end(ir, first);
    return (struct ways){second, after};
}

static void add_second_way(struct move *move, struct ways ways, void (*build)(struct move *))
{
    struct ir *ir = move->w->ir;
    if (!ways.second)
        return;
    struct move other = *move;
    LLVMBasicBlockRef first_end = ir_here(ir);
    LLVMBuildBr(ir->builder, ways.after);
    ir_at_end(ir, ways.second);
    build(&other);
    LLVMBasicBlockRef second_end = ir_here(ir);
    LLVMBuildBr(ir->builder, ways.after);
    ir_at_end(ir, ways.after);
    for (unsigned c = 0; !move->access.value && c < move->count; c++)
        move->parts[c] = ir_join(ir, move->parts[c], first_end, other.parts[c], second_end);
}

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

/* Scattered lanes as the hardware takes them, and which of them pass the check. */
struct scatter {
    LLVMValueRef indices, passes;
    int64_t scale, bias;
    LLVMValueRef holds; /* an i1 without which none passes, or NULL */
};

static struct scatter scatter_by_index(struct move *move, struct indexed form, LLVMValueRef limit)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    int64_t scale = MIN(form.scale & -form.scale, 8), factor = form.scale / scale;
    LLVMValueRef index = LLVMBuildIntCast2(ir->builder, wide_part(w, form.index, 0),
                                           LLVMVectorType(ir->i32, w->width), form.is_signed, "");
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

static struct scatter scatter_of(struct move *move)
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

static void access_scattered(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct scatter scatter = scatter_of(move);
    LLVMValueRef test = NULL;
    if (scatter.passes) {
        LLVMValueRef failing =
            ir_both(ir, w->mask, LLVMBuildNot(ir->builder, mask_of(w, scatter.passes), ""));
        test = ir_both(ir, scatter.holds, LLVMBuildNot(ir->builder, mask_any(w, failing), ""));
    }
    struct ways ways = begin_first_way(ir, test, false);
    LLVMValueRef base = ir_offset(ir, base_of(move), ir_int(ir->i64, scatter.bias));
    /* A test passes only indices from 0 up, so if any lane passes, index 0 would too. */
    bool is_base_valid =
        test || (object_is_static(move->object) &&
                 (uint64_t)(scatter.bias + move->bytes) <= move->object->size_bytes);
    move_scattered(move, base, is_base_valid, scatter.indices, scatter.scale);
    add_second_way(move, ways, transfer);
}

static bool is_within_margin(const struct move *move, int64_t span)
{
    return object_is_in_arena(move->object) && span <= ABI_ARENA_MARGIN;
}

/* Whether the lanes can be moved as a row, and how. */
static bool is_row(const struct move *move, struct shape shape, struct row *row)
{
    if (!shape_is_linear(shape) || (is_private(move) && shape.stride) ||
        (is_checked(move) && shape.stride % move->access.alignment))
        return false;
    int64_t stride = is_private(move) ? (int64_t)move->object->lane_bytes : shape.stride, low, span;
    *row = (struct row){.stride = stride, .is_dense = row_can_be_dense(move, stride)};
    row_extent(move, *row, &low, &span);
    /* Even without checks, a test is cheaper than keeping a load to what the active lanes name. */
    bool is_exact =
        move->access.value || (!move->w->mask && (!row->is_dense || llabs(stride) == move->bytes));
    row->is_tested = is_checked(move) ||
                     (!is_exact && stride && !is_private(move) && !is_within_margin(move, span));
    row->is_readable =
        row->is_tested || !move->access.value || is_private(move) || is_within_margin(move, span);
    /* A small table would fail the test every time. */
    return is_checked(move) || !row->is_tested || !object_is_static(move->object);
}

/* Where the inactive lanes can do no harm, only the first and the last active ones are tested.
 * Guards such as `if (i >= k) t[i - k]` would otherwise send every vector to the host. */
static LLVMValueRef test_active_ends(struct move *move, struct row row, LLVMValueRef offset)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    LLVMValueRef limit = memory_limit(w->unit, &access, (uint64_t)move->bytes);
    LLVMValueRef passes =
        ir_both(ir, wide_holds(w, access.offset), memory_is_aligned(w->unit, &access, offset));
    LLVMValueRef ends[] = {mask_first_lane(w, w->mask), mask_last_lane(w, w->mask)};
    for (size_t i = 0; i < COUNT(ends); i++) {
        LLVMValueRef own =
            ir_binary(ir, LLVMAdd, offset, ir_binary_int(ir, LLVMMul, ends[i], row.stride));
        passes = ir_both(ir, passes, ir_compare(ir, LLVMIntULT, own, limit));
    }
    return passes;
}

/* Gives lane 0's offset, and returns the test that the row is as its shape says, and in bounds. */
static LLVMValueRef test_row(struct move *move, struct row row, LLVMValueRef *offset)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    *offset = wide_first(w, access.offset);
    if (!row.is_tested)
        return wide_holds(w, access.offset);
    int64_t low = 0, span = move->bytes;
    if (!is_private(move))
        row_extent(move, row, &low, &span);
    if (w->mask && row.stride && !is_private(move) && is_within_margin(move, span))
        return test_active_ends(move, row, *offset);
    LLVMValueRef limit = memory_limit(w->unit, &access, (uint64_t)span),
                 is_aligned =
                     is_checked(move) ? memory_is_aligned(w->unit, &access, *offset) : NULL;
    struct indexed form;
    if (low || !memory_is_indexed(access.offset, &form) || LLVMTypeOf(form.index) != ir->i32 ||
        !shape_is_linear(shape_of(&w->shapes, form.index))) {
        LLVMValueRef is_within =
            ir_compare(ir, LLVMIntULT, ir_binary_int(ir, LLVMAdd, *offset, low), limit);
        return ir_both(ir, ir_both(ir, wide_holds(w, access.offset), is_aligned), is_within);
    }
    /* Below this limit the index cannot wrap around either, so one comparison tests both. */
    LLVMValueRef index = wide_first(w, form.index);
    int64_t cap = (form.is_signed ? INT32_MAX : (int64_t)UINT32_MAX) - span / form.scale;
    *offset = ir_binary_int(ir, LLVMAdd,
                            ir_binary_int(ir, LLVMMul, ir_resize(ir, index, ir->i64), form.scale),
                            form.bias);
    LLVMValueRef is_within =
        ir_compare(ir, LLVMIntULT, index, memory_index_limit(ir, form, limit, cap));
    return ir_both(ir, ir_both(ir, wide_holds(w, form.index), is_aligned), is_within);
}

static void access_row(struct move *move, struct row row, bool is_doubtful)
{
    struct widener *w = move->w;
    LLVMValueRef offset, test = test_row(move, row, &offset);
    struct ways ways = begin_first_way(w->ir, test, is_doubtful);
    LLVMValueRef address =
        ir_offset(w->ir, base_of(move), memory_spread(w->unit, move->object, offset));
    if (!move->access.value)
        prefetch_row(move, row, address);
    move_row(move, row, address);
    add_second_way(move, ways, is_doubtful ? access_scattered : transfer);
}

/* Whether an offset comes only from a private variable that has stayed in memory, such as the
 * position in a generator's state. */
static bool is_from_member(const struct widener *w, LLVMValueRef value, int *budget)
{
    struct access load;
    if (shape_is_uniform(&w->shapes, value))
        return true;
    if (access_read(value, &load))
        return LLVMIsAConstant(load.offset) && access_may_be_private(w->unit, &load);
    if (--*budget < 0 ||
        (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value) && !LLVMIsASelectInst(value) &&
         !LLVMIsAICmpInst(value) && !LLVMIsAPHINode(value)))
        return false;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        if (!is_from_member(w, LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

/* Such an offset is usually the same in every lane, which makes a row of a private array. */
static void access_if_alike(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    struct indexed form = memory_index_of(ir, access.offset);
    LLVMValueRef indices = wide_part(w, form.index, 0);
    LLVMValueRef index = LLVMBuildExtractElement(
        ir->builder, indices, w->mask ? mask_first_lane(w, w->mask) : ir_i64(ir, 0), "");
    LLVMValueRef others = mask_of(w, ir_compare(ir, LLVMIntNE, indices, wide_splat(w, index)));
    LLVMValueRef offset = LLVMBuildIntCast2(ir->builder, index, ir->i64, form.is_signed, "");
    offset = ir_binary_int(ir, LLVMAdd, ir_binary_int(ir, LLVMMul, offset, form.scale), form.bias);
    LLVMValueRef test = ir_both(
        ir, LLVMBuildNot(ir->builder, mask_any(w, ir_both(ir, w->mask, others)), ""),
        ir_compare(ir, LLVMIntULT, offset, memory_limit(w->unit, &access, (uint64_t)move->bytes)));
    struct ways ways = begin_first_way(ir, test, true);
    struct row row = {.stride = (int64_t)move->object->lane_bytes, .is_readable = true};
    row.is_dense = row_can_be_dense(move, row.stride);
    move_row(move, row, ir_offset(ir, base_of(move), memory_spread(w->unit, move->object, offset)));
    add_second_way(move, ways, access_scattered);
}

static bool may_be_alike(const struct move *move)
{
    int budget = MAX_MEMBER_STEPS;
    return is_private(move) && move->object->is_interleaved &&
           is_from_member(move->w, move->access.offset, &budget);
}

/* Of the lanes that store to one place, the last wins, as it would one work-item after another. */
static void store_last_lane(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    access.offset = wide_first(w, access.offset);
    access.lanes = mask_bits(w, w->mask);
    LLVMValueRef lane = mask_last_lane(w, w->mask);
    access.value = LLVMConstNull(access.type);
    for (unsigned c = 0; c < move->count; c++)
        access.value = ir_with_component(
            ir, access.value, c, LLVMBuildExtractElement(ir->builder, move->parts[c], lane, ""));
    access_build(w->unit, &access);
}

static bool has_vector_form(const struct move *move)
{
    uint64_t bits =
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(move->w->ir->module), move->component);
    return (bits == 8 || bits == 16 || bits == 32 || bits == 64) && move->count <= MAX_COMPONENTS &&
           ir_is_vector(move->access.type) == (move->count > 1) &&
           shape_is_uniform(&move->w->shapes, move->access.handle) &&
           (move->object || !access_may_be_private(move->w->unit, &move->access));
}

/* Whether the lanes that are not active will never again look at a private object, as after
 * `if (i >= n) return;`. They may then be overwritten. */
static bool is_dead_in_other_lanes(const struct move *move, LLVMValueRef inst)
{
    const struct shapes *shapes = &move->w->shapes;
    if (!is_private(move) || !move->object->is_interleaved || move->object->family ||
        move->w->unit->has_barriers)
        return false;
    const struct flow_block *flow = &shapes->flow[cfg_block_of(&shapes->cfg, inst)];
    if (!flow->pending.count)
        return true;
    int waiting = flow->pending.items[0];
    if (shapes->cfg.blocks[waiting].depth)
        return false;
    unsigned budget = MAX_USES_SEARCHED;
    FOR_EACH_USE(use, move->access.handle)
        if (!budget-- || cfg_block_of(&shapes->cfg, LLVMGetUser(use)) >= waiting)
            return false;
    return true;
}

/* A vector such as uchar4 moves as one word, which shifts take apart for less than shuffles do. The
 * host must see the members of a pack. */
static bool is_word(const struct move *move)
{
    return move->count > 1 && move->bytes == sizeof(uint32_t) && ir_int_bits(move->component) &&
           !move->w->unit->sites.items[move->access.site].first_member;
}

static void make_word(struct move *move)
{
    struct ir *ir = move->w->ir;
    LLVMValueRef word = NULL;
    for (unsigned c = 0; move->access.value && c < move->count; c++) {
        /* A component that was never set must not spoil the others. */
        LLVMValueRef part = ir_resize(ir, LLVMBuildFreeze(ir->builder, move->parts[c], ""),
                                      wide_part_type(move->w, ir->i32));
        part = ir_binary_int(ir, LLVMShl, part, 8 * move->component_bytes * c);
        word = word ? ir_binary(ir, LLVMOr, word, part) : part;
    }
    move->parts[0] = word;
    move->access.type = move->component = ir->i32;
    move->component_bytes = move->bytes;
    move->count = 1;
}

static void define_result(const struct move *move, LLVMValueRef inst)
{
    struct widener *w = move->w;
    LLVMTypeRef type = LLVMTypeOf(inst), component = ir_component_type(type, 0);
    unsigned count = ir_component_count(type);
    for (unsigned c = 0; c < count; c++)
        wide_define(w, inst)->parts[c] =
            count == move->count ? move->parts[c]
                                 : ir_resize(w->ir,
                                             ir_binary_int(w->ir, LLVMLShr, move->parts[0],
                                                           c * ir_int_bits(component)),
                                             wide_part_type(w, component));
}

void widen_access(struct widener *w, LLVMValueRef inst)
{
    struct move move = {.w = w};
    access_read(inst, &move.access);
    move.object = access_object(w->unit, &move.access);
    move.component = ir_component_type(move.access.type, 0);
    move.count = ir_component_count(move.access.type);
    move.component_bytes = (int64_t)ir_store_bytes(w->ir, move.component);
    move.bytes = move.count * move.component_bytes;
    move.may_clobber = move.access.value && is_dead_in_other_lanes(&move, inst);
    if (!has_vector_form(&move)) {
        widen_each_lane(w, inst);
        return;
    }
    for (unsigned c = 0; move.access.value && c < move.count; c++)
        move.parts[c] = wide_part(w, move.access.value, c);
    if (is_word(&move))
        make_word(&move);
    struct shape shape = shape_of(&w->shapes, move.access.offset);
    struct row row;
    if (shape.kind == SHAPE_UNIFORM && move.access.value && !is_private(&move))
        store_last_lane(&move);
    else if (is_row(&move, shape, &row))
        access_row(&move, row, shape.is_doubtful);
    else if (may_be_alike(&move))
        access_if_alike(&move);
    else
        access_scattered(&move);
    if (!move.access.value)
        define_result(&move, inst);
}
