/* Checks a load or a store for a whole vector, and chooses how to make it.
 *
 * Each has a quick way, behind one test, and leaves all that fails the test to native/transfer.c,
 * which goes lane by lane. So the test may be stricter than the truth. Lanes in a row are tested as
 * a range, with scalar instructions, active or not; scattered lanes are tested each, as a vector.
 */
#include "compiler/vectorise/access/move.h"
#include "compiler/vectorise/access/table.h"

enum {
    MAX_USES_SEARCHED = 256, /* of a private object, so that the time stays linear */
    MAX_MEMBER_STEPS = 16,   /* instructions from a private load to an offset */
};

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

/* The same mask, from which LLVM cannot work anything out ahead of the rare code that needs it. */
static LLVMValueRef unhoisted(struct widener *w, LLVMValueRef mask)
{
    if (!mask || w->has_mask_registers)
        return mask;
    LLVMValueRef place = MEMORY_IN_FRAME(w->unit, data);
    LLVMSetVolatile(ir_store(w->ir, mask, place), true);
    mask = ir_load(w->ir, w->mask_type, place);
    LLVMSetVolatile(mask, true);
    return mask;
}

static void transfer(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    LLVMValueRef data = MEMORY_IN_FRAME(w->unit, data), places[MAX_COMPONENTS];
    LLVMValueRef lanes = mask_bits(w, unhoisted(w, w->mask));
    unsigned site = pass_offsets(move);
    for (unsigned c = 0; c < move->count; c++) {
        places[c] = ir_offset(ir, data, ir_int(ir->i64, move->component_bytes * c * w->width));
        if (move->access.value)
            ir_store(ir, move->parts[c], places[c]);
    }
    op_build(w->unit, OP_TRANSFER, ir->none,
             (LLVMValueRef[]){ir_i32(ir, site), wide_first(w, move->access.handle), lanes}, 3);
    for (unsigned c = 0; !move->access.value && c < move->count; c++)
        move->parts[c] = ir_load(ir, wide_part_type(w, move->component), places[c]);
}

static void add_second_way(struct move *move, struct ways ways, void (*build)(struct move *))
{
    struct ir *ir = move->w->ir;
    if (!ways.second)
        return;
    struct move other = *move;
    bool joins_words = !move->access.value && is_word(move);
    LLVMValueRef word = joins_words ? word_join(move, move->parts) : NULL;
    LLVMBasicBlockRef first_end = ir_jump(ir, ways.after, ways.second);
    build(&other);
    LLVMValueRef other_word = joins_words ? word_join(&other, other.parts) : NULL;
    LLVMBasicBlockRef second_end = ir_jump(ir, ways.after, ways.after);
    if (joins_words)
        word_split(move, ir_join(ir, word, first_end, other_word, second_end));
    for (unsigned c = 0; !move->access.value && !joins_words && c < move->count; c++)
        move->parts[c] = ir_join(ir, move->parts[c], first_end, other.parts[c], second_end);
}

LLVMValueRef test_lanes(struct widener *w, LLVMValueRef passes)
{
    struct ir *ir = w->ir;
    if (!passes)
        return NULL;
    LLVMValueRef failing = ir_both(ir, w->mask, LLVMBuildNot(ir->builder, mask_of(w, passes), ""));
    return LLVMBuildNot(ir->builder, mask_any(w, failing), "");
}

/* The whole object is the table. */
static void look_up(struct move *move, struct scatter scatter)
{
    struct ir *ir = move->w->ir;
    int64_t unit = MIN(scatter.scale, move->bytes);
    unit = scatter.bias % unit ? 1 : unit;
    LLVMValueRef steps = ir_binary_int(
        ir, LLVMAdd, ir_binary_int(ir, LLVMMul, scatter.indices, scatter.scale / unit),
        scatter.bias / unit);
    move_from_table(
        move, base_of(move), (unsigned)(move->object->size_bytes / (uint64_t)move->bytes),
        ir_binary_int(ir, LLVMLShr, steps, ir_trailing_zeros((uint64_t)(move->bytes / unit))));
}

static void access_scattered(struct move *move)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access access = in_vector_code(move);
    struct scatter scatter = scatter_of(move);
    LLVMValueRef test = ir_both(ir, scatter.holds, test_lanes(w, scatter.passes));
    bool is_triple =
        test && !move->access.value && move->bytes == 3 && scatter.scale == 1 && !is_private(move);
    if (is_triple) {
        LLVMValueRef limit = memory_limit(w->unit, &access, sizeof(uint32_t));
        test = ir_both(ir, test, ir_compare_int(ir, LLVMIntUGT, limit, scatter.bias));
    }
    struct ways ways = begin_first_way(ir, test, false);
    LLVMValueRef base = ir_offset(ir, base_of(move), ir_int(ir->i64, scatter.bias));
    /* A test passes only indices from 0 up, so if any lane passes, index 0 would too. */
    bool is_base_valid =
        test || (object_is_static(move->object) &&
                 (uint64_t)(scatter.bias + move->bytes) <= move->object->size_bytes);
    if (array_is_small(move))
        move_in_array(move, base, scatter.indices);
    else if (table_fill_object(&w->shapes, &move->access) &&
             LLVMGetElementType(LLVMTypeOf(scatter.indices)) == ir->i32)
        look_up(move, scatter);
    else if (is_triple)
        move_scattered_triples(move, base, scatter.indices);
    else
        move_scattered(move, base, is_base_valid, scatter.indices, scatter.scale);
    add_second_way(move, ways, transfer);
}

/* One test of the whole table stands for those of the lanes. */
static void access_table(struct move *move, const struct table *table)
{
    struct ir *ir = move->w->ir;
    LLVMValueRef offset, test = table_test(move, table, &offset);
    if (LLVMIsNull(test)) {
        access_scattered(move);
        return;
    }
    struct ways ways = begin_first_way(ir, LLVMIsAConstantInt(test) ? NULL : test, false);
    move_from_table(move, ir_offset(ir, base_of(move), offset), table->count,
                    table_indices(move, table));
    add_second_way(move, ways, access_scattered);
}

/* For lanes that lie within one window for each register. It is moved to lie in the object. */
static void access_windows(struct move *move, void (*otherwise)(struct move *))
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct scatter scatter = scatter_of(move);
    if (LLVMGetElementType(LLVMTypeOf(scatter.indices)) != ir->i32) {
        access_scattered(move);
        return;
    }
    struct access access = in_vector_code(move);
    int64_t length = window_length(move), step = move->bytes / scatter.scale;
    LLVMValueRef count = memory_index_limit(
        ir, (struct indexed){.scale = scatter.scale, .bias = scatter.bias},
        memory_limit(w->unit, &access, (uint64_t)(length * move->bytes)), INT32_MAX);
    LLVMValueRef last = ir_binary_int(ir, LLVMAnd, ir_binary_int(ir, LLVMAdd, count, -1), -step);
    LLVMValueRef starts = ir_intrinsic(
        ir, "llvm.smax",
        (LLVMValueRef[]){scatter.indices, LLVMConstNull(LLVMTypeOf(scatter.indices))}, 2);
    starts = ir_intrinsic(ir, "llvm.smin", (LLVMValueRef[]){starts, wide_splat(w, last)}, 2);
    starts = window_starts(move, starts, shape_of(&w->shapes, access.offset).stride < 0);
    LLVMValueRef within = ir_binary(ir, LLVMSub, scatter.indices, starts);
    LLVMValueRef is_inside = ir_compare_int(
        ir, LLVMIntEQ, ir_binary_int(ir, LLVMAnd, within, ~((length - 1) * step)), 0);
    LLVMValueRef test = ir_both(ir, scatter.holds, ir_compare_int(ir, LLVMIntNE, count, 0));
    struct ways ways = begin_first_way(
        ir, ir_both(ir, test, test_lanes(w, ir_both(ir, scatter.passes, is_inside))), false);
    move_windows(move, ir_offset(ir, base_of(move), ir_int(ir->i64, scatter.bias)), starts,
                 scatter.scale,
                 ir_binary_int(ir, LLVMLShr, within, ir_trailing_zeros((uint64_t)step)));
    add_second_way(move, ways, otherwise);
}

static void access_clamped(struct move *move)
{
    access_windows(move, transfer);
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
        move->access.value || (!move->w->mask && (!row->is_dense || llabs(stride) <= move->bytes));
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
    LLVMValueRef given = form.index, index = memory_absorb_bias(ir, &form, wide_first(w, given));
    int64_t cap = (form.is_signed ? INT32_MAX : (int64_t)UINT32_MAX) - span / form.scale;
    *offset = ir_binary_int(ir, LLVMAdd,
                            ir_binary_int(ir, LLVMMul, ir_resize(ir, index, ir->i64), form.scale),
                            form.bias);
    LLVMValueRef is_within =
        ir_compare(ir, LLVMIntULT, index, memory_index_limit(ir, form, limit, cap));
    return ir_both(ir, ir_both(ir, wide_holds(w, given), is_aligned), is_within);
}

/* The rows of a tile in local memory are short, so that a guess fails in many of their vectors. */
static void access_row(struct move *move, struct row row, struct shape shape)
{
    struct widener *w = move->w;
    bool is_doubtful =
        shape.is_doubtful ||
        (shape.stray && (is_private(move) || access_space(w->unit, &move->access) == SPACE_LOCAL));
    bool has_window = shape.stray == STRAY_CLAMPED && llabs(shape.stride) == move->bytes &&
                      window_can_serve(move);
    LLVMValueRef offset, test = test_row(move, row, &offset);
    struct ways ways = begin_first_way(w->ir, test, is_doubtful);
    LLVMValueRef address =
        ir_offset(w->ir, base_of(move), memory_spread(w->unit, move->object, offset));
    prefetch_row(move, row, address);
    move_row(move, row, address);
    add_second_way(move, ways,
                   has_window    ? access_clamped
                   : is_doubtful ? access_scattered
                                 : transfer);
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

bool move_has_vector_form(const struct move *move)
{
    uint64_t bits =
        LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(move->w->ir->module), move->component);
    return (bits == 8 || bits == 16 || bits == 32 || bits == 64) && move->count <= MAX_COMPONENTS &&
           ir_is_vector(move->access.type) == (move->count > 1);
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

/* Turns an access of a word into one of an int, unless it is a pack, whose members the host must
 * see. */
static bool make_int(struct move *move)
{
    if (!is_word(move) || move->bytes != sizeof(uint32_t) ||
        move->w->unit->sites.items[move->access.site].first_member)
        return false;
    if (move->access.value)
        move->parts[0] = word_join(move, move->parts);
    move->access.type = move->component = move->w->ir->i32;
    move->component_bytes = move->bytes;
    move->count = 1;
    return true;
}

struct move move_read(struct widener *w, LLVMValueRef inst)
{
    struct move move = {.w = w};
    access_read(inst, &move.access);
    move.object = access_object(w->unit, &move.access);
    move.component = ir_component_type(move.access.type, 0);
    move.count = ir_component_count(move.access.type);
    move.component_bytes = (int64_t)ir_store_bytes(w->ir, move.component);
    move.bytes = move.count * move.component_bytes;
    return move;
}

void widen_access(struct widener *w, LLVMValueRef inst)
{
    struct move move = move_read(w, inst);
    move.may_clobber = move.access.value && is_dead_in_other_lanes(&move, inst);
    if (!move_has_vector_form(&move)) {
        widen_each_lane(w, inst);
        return;
    }
    for (unsigned c = 0; move.access.value && c < move.count; c++)
        move.parts[c] = wide_part(w, move.access.value, c);
    struct move given = move;
    bool is_int = make_int(&move);
    struct shape shape = shape_of(&w->shapes, move.access.offset);
    struct row row;
    struct table table;
    if (shape.kind == SHAPE_UNIFORM && move.access.value && !is_private(&move))
        store_last_lane(&move);
    else if ((shape.kind == SHAPE_VARYING || shape.stray) &&
             table_find(&w->shapes, &move.access, &table))
        access_table(&move, &table);
    else if (is_row(&move, shape, &row))
        access_row(&move, row, shape);
    else if (window_suits_index(&move))
        access_windows(&move, access_scattered);
    else if (may_be_alike(&move))
        access_if_alike(&move);
    else
        access_scattered(&move);
    if (move.access.value)
        return;
    if (is_int)
        word_split(&given, move.parts[0]);
    for (unsigned c = 0; c < given.count; c++)
        wide_define(w, inst)->parts[c] = (is_int ? &given : &move)->parts[c];
}
