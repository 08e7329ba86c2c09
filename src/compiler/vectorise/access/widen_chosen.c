/* Pointers whose object may differ from lane to lane.
 *
 * | The objects          | The offsets | An access                                            |
 * |----------------------|-------------|------------------------------------------------------|
 * | One of a known few   | In a row    | Is made for each object, by the lanes that chose it. |
 * | One of a known few   | Scattered   | Takes a vector of bases and a vector of limits.      |
 * | Only the run can say | Any         | Is a usual one if the lanes turn out to agree.       |
 *
 * Pointers that come from the same place in each lane's private array may turn out to make a row of
 * one object, so that is tested first. Whatever is left goes lane by lane, through the scalar code.
 */
#include "compiler/target/cost.h"
#include "compiler/vectorise/access/move.h"

enum {
    MAX_OPTIONS = 16,       /* objects for one handle, each of which costs a blend or an access */
    MAX_DECODING_STEPS = 6, /* instructions from a stored pointer to an offset */
    MAX_SELECTS_SEEN = 32,  /* behind one handle, which may share them many times over */
};

/* The objects that a handle may stand for. */
struct options {
    LLVMValueRef handles[MAX_OPTIONS];
    unsigned count; /* 0 if they are not known */
    bool has_private;
};

static struct options find_options(const struct unit *unit, LLVMValueRef handle)
{
    struct options options = {0};
    OWNED value_list list = ir_list_options(handle);
    bool is_known = list.count <= MAX_OPTIONS;
    for (size_t i = 0; is_known && i < list.count; i++) {
        const struct object *object = unit_object(unit, list.items[i]);
        is_known = object;
        options.has_private |= object && object->home == HOME_PRIVATE;
        options.handles[options.count++] = list.items[i];
    }
    return is_known ? options : (struct options){0};
}

static LLVMValueRef numbers_of(struct widener *w, LLVMValueRef handle)
{
    return LLVMBuildPtrToInt(w->ir->builder, wide_part(w, handle, 0),
                             LLVMVectorType(w->ir->i32, w->width), "");
}

/* In each lane, that one of `vectors` which goes with the lane's object. It follows the selects
 * that chose the handle, which then need not be computed. */
static LLVMValueRef pick_within(struct widener *w, const struct options *options,
                                const LLVMValueRef *vectors, LLVMValueRef handle, int *budget)
{
    struct ir *ir = w->ir;
    for (unsigned i = 0; i < options->count; i++)
        if (options->handles[i] == handle)
            return vectors[i];
    if (LLVMIsASelectInst(handle) && --*budget >= 0) {
        LLVMValueRef yes = pick_within(w, options, vectors, LLVMGetOperand(handle, 1), budget);
        LLVMValueRef no = pick_within(w, options, vectors, LLVMGetOperand(handle, 2), budget);
        return mask_blend(w, wide_part(w, LLVMGetOperand(handle, 0), 0), yes, no);
    }
    LLVMValueRef numbers = numbers_of(w, handle), picked = vectors[0];
    for (unsigned i = 1; i < options->count; i++) {
        unsigned number = unit_number(w->unit, unit_object(w->unit, options->handles[i]));
        picked = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, numbers, number), vectors[i], picked);
    }
    return picked;
}

static LLVMValueRef pick(struct widener *w, const struct options *options,
                         const LLVMValueRef *vectors, LLVMValueRef handle)
{
    int budget = MAX_SELECTS_SEEN;
    return pick_within(w, options, vectors, handle, &budget);
}

/* ---- Two ways to one result ---- */

struct fork {
    struct ways ways;
    LLVMBasicBlockRef first_end;
    LLVMValueRef parts[MAX_COMPONENTS]; /* of the first way */
};

static unsigned part_count(LLVMValueRef inst)
{
    return op_of(inst) == OP_STORE ? 0 : ir_component_count(LLVMTypeOf(inst));
}

static void begin_other_way(struct widener *w, LLVMValueRef inst, struct fork *fork)
{
    for (unsigned c = 0; c < part_count(inst); c++)
        fork->parts[c] = wide_define(w, inst)->parts[c];
    fork->first_end = ir_jump(w->ir, fork->ways.after, fork->ways.second);
}

static void end_fork(struct widener *w, LLVMValueRef inst, const struct fork *fork)
{
    LLVMBasicBlockRef other_end = ir_jump(w->ir, fork->ways.after, fork->ways.after);
    LLVMValueRef *parts = wide_define(w, inst)->parts;
    for (unsigned c = 0; c < part_count(inst); c++)
        parts[c] = ir_join(w->ir, fork->parts[c], fork->first_end, parts[c], other_end);
}

static void else_each_lane(struct widener *w, LLVMValueRef inst, struct fork *fork)
{
    begin_other_way(w, inst, fork);
    widen_each_lane(w, inst);
    end_fork(w, inst, fork);
}

/* ---- Accesses ---- */

static void access_through(struct widener *w, LLVMValueRef inst, LLVMValueRef handle)
{
    LLVMValueRef own = LLVMGetOperand(inst, 0);
    LLVMSetOperand(inst, 0, handle);
    widen_access(w, inst);
    LLVMSetOperand(inst, 0, own);
}

static void access_each_object(struct widener *w, LLVMValueRef inst, const struct options *options)
{
    struct ir *ir = w->ir;
    LLVMValueRef all = w->mask, *parts = wide_define(w, inst)->parts, before[MAX_COMPONENTS] = {0};
    for (unsigned c = 0; c < part_count(inst); c++)
        parts[c] = LLVMConstNull(wide_part_type(w, ir_component_type(LLVMTypeOf(inst), c)));
    for (unsigned i = 0; i < options->count; i++) {
        LLVMValueRef is_it[MAX_OPTIONS];
        for (unsigned k = 0; k < options->count; k++)
            is_it[k] = ir_int(w->mask_type, -(k == i));
        for (unsigned c = 0; c < part_count(inst); c++)
            before[c] = parts[c];
        LLVMValueRef lanes = ir_both(ir, all, pick(w, options, is_it, LLVMGetOperand(inst, 0)));
        bool is_null = options->handles[i] == w->unit->objects.items[OBJECT_NONE].handle;
        struct fork fork = {.ways = begin_first_way(
                                ir, LLVMBuildNot(ir->builder, mask_any(w, lanes), ""), !is_null)};
        begin_other_way(w, inst, &fork);
        w->mask = lanes;
        access_through(w, inst, options->handles[i]);
        for (unsigned c = 0; c < part_count(inst); c++)
            parts[c] = mask_blend(w, lanes, parts[c], before[c]);
        w->mask = all;
        end_fork(w, inst, &fork);
    }
}

/* Which lanes are within their objects, and aligned. */
static LLVMValueRef test_limits(struct move *move, const struct options *options)
{
    struct widener *w = move->w;
    struct ir *ir = w->ir;
    struct access own = move->access;
    struct indexed form = memory_index_of(ir, own.offset);
    LLVMValueRef limits[MAX_OPTIONS];
    for (unsigned i = 0; i < options->count; i++) {
        own.handle = options->handles[i];
        LLVMValueRef limit = memory_limit(w->unit, &own, (uint64_t)move->bytes);
        limits[i] = wide_splat(
            w, form.index == own.offset ? limit : memory_index_limit(ir, form, limit, INT32_MAX));
    }
    LLVMValueRef is_within = ir_compare(ir, LLVMIntULT, wide_part(w, form.index, 0),
                                        pick(w, options, limits, move->access.handle));
    return ir_both(ir, is_within, memory_is_aligned(w->unit, &own, wide_part(w, own.offset, 0)));
}

static LLVMValueRef base_of(struct widener *w, LLVMValueRef handle)
{
    return op_build(w->unit, OP_BASE, w->ir->ptr, &handle, 1);
}

/* The first of the objects, if all lie so near it that 32 bits reach any of their bytes. */
static LLVMValueRef near_anchor(const struct unit *unit, const struct options *options)
{
    const struct object *anchor = NULL;
    for (unsigned i = 0; i < options->count; i++) {
        const struct object *object = unit_object(unit, options->handles[i]);
        if (unit_number(unit, object) == OBJECT_NONE)
            continue;
        anchor = anchor ? anchor : object;
        if (object->home != anchor->home ||
            (object->home != HOME_CONSTANT && object->home != HOME_ARENA))
            return NULL;
    }
    return anchor ? anchor->handle : NULL;
}

static LLVMValueRef narrow_offsets(struct widener *w, LLVMValueRef offset)
{
    struct ir *ir = w->ir;
    struct indexed form = memory_index_of(ir, offset);
    LLVMValueRef indices = ir_resize(ir, wide_part(w, form.index, 0), wide_part_type(w, ir->i32));
    return ir_binary_int(ir, LLVMAdd, ir_binary_int(ir, LLVMMul, indices, form.scale), form.bias);
}

static void access_by_bases(struct widener *w, LLVMValueRef inst, const struct options *options)
{
    struct ir *ir = w->ir;
    struct move move = move_read(w, inst);
    bool is_checked = !(move.access.flags & ACCESS_UNCHECKED);
    struct fork fork = {0};
    if (is_checked)
        fork.ways = begin_first_way(ir, test_lanes(w, test_limits(&move, options)), false);
    /* Object 0 starts at null, which LLVM must not know: it would take that to lead nowhere. */
    LLVMValueRef anchor = near_anchor(w->unit, options), ways[MAX_OPTIONS];
    LLVMValueRef base = base_of(w, anchor ? anchor : w->unit->objects.items[OBJECT_NONE].handle);
    LLVMTypeRef type = anchor ? ir->i32 : ir->i64;
    LLVMValueRef start = anchor ? LLVMBuildPtrToInt(ir->builder, base, type, "") : ir_i64(ir, 0);
    for (unsigned i = 0; i < options->count; i++) {
        LLVMValueRef own =
            LLVMBuildPtrToInt(ir->builder, base_of(w, options->handles[i]), type, "");
        ways[i] = wide_splat(w, ir_binary(ir, LLVMSub, own, start));
    }
    LLVMValueRef offsets =
        anchor ? narrow_offsets(w, move.access.offset) : wide_part(w, move.access.offset, 0);
    offsets = ir_binary(ir, LLVMAdd, offsets, pick(w, options, ways, move.access.handle));
    for (unsigned c = 0; move.access.value && c < move.count; c++)
        move.parts[c] = wide_part(w, move.access.value, c);
    move_scattered(&move, base, false, offsets, 1);
    for (unsigned c = 0; c < part_count(inst); c++)
        wide_define(w, inst)->parts[c] = move.parts[c];
    if (is_checked)
        else_each_lane(w, inst, &fork);
}

static LLVMValueRef in_first_lane(struct widener *w, LLVMValueRef vector, LLVMValueRef mask)
{
    lanes_spill(w, 0, w->ir->i32, vector);
    return lanes_get(w, 0, w->ir->i32, mask ? mask_first_lane(w, mask) : ir_i64(w->ir, 0));
}

static void access_if_agreed(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef numbers = numbers_of(w, LLVMGetOperand(inst, 0));
    LLVMValueRef number = in_first_lane(w, numbers, w->mask);
    struct fork fork = {
        .ways = begin_first_way(
            ir, test_lanes(w, ir_compare(ir, LLVMIntEQ, numbers, wide_splat(w, number))), true)};
    /* A constant is uniform, so this one can stand for the handle that the lanes share. */
    LLVMValueRef shared = LLVMGetPoison(ir->ptr);
    wide_define(w, shared)->first = LLVMBuildIntToPtr(ir->builder, number, ir->ptr, "");
    access_through(w, inst, shared);
    free(map_get(&w->values, shared));
    map_remove(&w->values, shared);
    else_each_lane(w, inst, &fork);
}

static void access_chosen(struct widener *w, LLVMValueRef inst)
{
    const struct unit *unit = w->unit;
    struct move move = move_read(w, inst);
    struct options options = find_options(unit, move.access.handle);
    bool is_few = options.count * cost_access_size(unit, &move.access, SPACING_ROW) <=
                  cost_access_size(unit, &move.access, SPACING_APART);
    if (!move_has_vector_form(&move) ||
        (!options.count && access_may_be_private(unit, &move.access)))
        widen_each_lane(w, inst);
    else if (!options.count)
        access_if_agreed(w, inst);
    else if (options.has_private ||
             (is_few && shape_is_scalar(shape_of(&w->shapes, move.access.offset))))
        access_each_object(w, inst, &options);
    else
        access_by_bases(w, inst, &options);
}

/* ---- Stored pointers ---- */

/* Whether lanes differ only through a pointer that each has at the same place in its own memory. */
static bool is_from_stored_pointer(const struct widener *w, LLVMValueRef offset, unsigned depth)
{
    struct access load;
    if (access_read(offset, &load))
        return load.space == SPACE_PRIVATE && shape_is_uniform(&w->shapes, load.offset);
    if (!depth || LLVMTypeOf(offset) != w->ir->i64)
        return false;
    if (LLVMIsASelectInst(offset)) /* of op_decode(), for a pointer that was never set */
        return LLVMIsAConstant(LLVMGetOperand(offset, 1)) &&
               is_from_stored_pointer(w, LLVMGetOperand(offset, 2), depth - 1);
    if (ir_is_sum(offset))
        for (unsigned i = 0; i < 2; i++)
            if (shape_is_linear(shape_of(&w->shapes, LLVMGetOperand(offset, i))))
                return is_from_stored_pointer(w, LLVMGetOperand(offset, !i), depth - 1);
    LLVMValueRef raised = ir_opcode(offset) == LLVMAShr ? LLVMGetOperand(offset, 0) : NULL;
    return raised && ir_opcode(raised) == LLVMShl &&
           is_from_stored_pointer(w, LLVMGetOperand(raised, 0), 0);
}

static bool may_be_stored_row(struct widener *w, LLVMValueRef inst)
{
    struct move move = move_read(w, inst);
    return move_has_vector_form(&move) && !access_may_be_private(w->unit, &move.access) &&
           row_can_be_dense(&move, move.bytes) && move.bytes % move.access.alignment == 0 &&
           is_from_stored_pointer(w, move.access.offset, MAX_DECODING_STEPS);
}

/* Builds the first way of the fork, for lanes that make a row within one object. */
static struct fork access_if_row(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    struct move move = move_read(w, inst);
    struct access access = move.access;
    LLVMValueRef lane = mask_first_lane(w, w->mask);
    LLVMValueRef starts =
        ir_binary(ir, LLVMSub, wide_part(w, access.offset, 0), wide_steps(w, ir->i64, move.bytes));
    LLVMValueRef start = LLVMBuildExtractElement(ir->builder, starts, lane, "");
    LLVMValueRef agree = ir_compare(ir, LLVMIntEQ, starts, wide_splat(w, start));
    if (shape_is_uniform(&w->shapes, access.handle)) {
        access.handle = wide_first(w, access.handle);
    } else {
        LLVMValueRef numbers = numbers_of(w, access.handle);
        LLVMValueRef number = LLVMBuildExtractElement(ir->builder, numbers, lane, "");
        agree = ir_both(ir, agree, ir_compare(ir, LLVMIntEQ, numbers, wide_splat(w, number)));
        access.handle = LLVMBuildIntToPtr(ir->builder, number, ir->ptr, "");
    }
    LLVMValueRef limit = memory_limit(w->unit, &access, (uint64_t)move.bytes * w->width);
    LLVMValueRef is_within = ir_both(ir, ir_compare(ir, LLVMIntULT, start, limit),
                                     memory_is_aligned(w->unit, &access, start));
    struct fork fork = {
        .ways = begin_first_way(ir, ir_both(ir, test_lanes(w, agree), is_within), true)};
    for (unsigned c = 0; access.value && c < move.count; c++)
        move.parts[c] = wide_part(w, access.value, c);
    struct row row = {move.bytes, .is_dense = true, .is_tested = true, .is_readable = true};
    move_row(&move, row, ir_offset(ir, memory_base(w->unit, &access), start));
    for (unsigned c = 0; c < part_count(inst); c++)
        wide_define(w, inst)->parts[c] = move.parts[c];
    return fork;
}

/* ---- From objects to addresses, and back ---- */

/* Where each lane has the object with this handle, which is a value of the vector code. */
static LLVMValueRef starts_of(struct widener *w, LLVMValueRef handle)
{
    struct ir *ir = w->ir;
    LLVMValueRef args[] = {handle, ir_i64(ir, 1)};
    LLVMValueRef starts = wide_splat(w, op_build(w->unit, OP_ADDRESS, ir->i64, args, COUNT(args)));
    if (!w->unit->has_loose_private)
        return starts;
    LLVMValueRef apart = ir_resize(ir, MEMORY_FIELD(w->unit, handle, lane_bytes), ir->i32);
    apart = ir_binary(ir, LLVMMul, wide_splat(w, apart), wide_steps(w, ir->i32, 1));
    return ir_binary(ir, LLVMAdd, starts, ir_resize(ir, apart, LLVMTypeOf(starts)));
}

/* A loop that gives each lane its result, for some lanes on each iteration. */
struct sweep {
    LLVMValueRef left, result; /* phis: the lanes that have none yet, and what the others have */
};

static struct sweep begin_sweep(struct ir *ir, LLVMValueRef lanes, LLVMValueRef empty)
{
    LLVMBasicBlockRef before = ir_here(ir), body = ir_new_block(ir, "sweep");
    ir_jump(ir, body, body);
    struct sweep sweep = {.left = LLVMBuildPhi(ir->builder, LLVMTypeOf(lanes), "")};
    sweep.result = LLVMBuildPhi(ir->builder, LLVMTypeOf(empty), "");
    ir_add_incoming(sweep.left, lanes, before);
    ir_add_incoming(sweep.result, empty, before);
    return sweep;
}

/* Gives `values` to the lanes with `flags`. Returns the state after the loop, which ends when no
 * lane is left or `may_go_on`, unless that is NULL, is false. */
static struct sweep end_sweep(struct widener *w, struct sweep sweep, LLVMValueRef flags,
                              LLVMValueRef values, LLVMValueRef may_go_on)
{
    struct ir *ir = w->ir;
    LLVMBasicBlockRef body = ir_here(ir), after = ir_new_block(ir, "");
    struct sweep next = {
        .left = ir_both(ir, sweep.left, LLVMBuildNot(ir->builder, mask_of(w, flags), ""))};
    next.result = ir_select(ir, flags, values, sweep.result);
    ir_add_incoming(sweep.left, next.left, body);
    ir_add_incoming(sweep.result, next.result, body);
    LLVMBuildCondBr(ir->builder, ir_both(ir, mask_any(w, next.left), may_go_on), body, after);
    ir_at_end(ir, after);
    return next;
}

static LLVMValueRef widen_address(struct widener *w, LLVMValueRef handle)
{
    struct ir *ir = w->ir;
    if (shape_is_uniform(&w->shapes, handle))
        return starts_of(w, wide_first(w, handle));
    struct options options = find_options(w->unit, handle);
    LLVMValueRef starts[MAX_OPTIONS];
    for (unsigned i = 0; i < options.count; i++)
        starts[i] = starts_of(w, options.handles[i]);
    if (options.count)
        return pick(w, &options, starts, handle);
    LLVMValueRef numbers = numbers_of(w, handle);
    struct sweep sweep = begin_sweep(ir, w->mask ? w->mask : ir_int(w->mask_type, -1),
                                     LLVMConstNull(LLVMVectorType(ir->i64, w->width)));
    LLVMValueRef number = in_first_lane(w, numbers, sweep.left);
    LLVMValueRef is_it = ir_compare(ir, LLVMIntEQ, numbers, wide_splat(w, number));
    LLVMValueRef own = starts_of(w, LLVMBuildIntToPtr(ir->builder, number, ir->ptr, ""));
    return end_sweep(w, sweep, is_it, own, NULL).result;
}

/* As the scalar code does, it tries the ranges in which the host has found objects before. */
static void widen_find(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef addresses = wide_part(w, LLVMGetOperand(inst, 0), 0);
    LLVMValueRef is_set = mask_of(w, ir_compare_int(ir, LLVMIntNE, addresses, 0));
    LLVMBasicBlockRef before = ir_here(ir);
    struct sweep sweep = begin_sweep(ir, ir_both(ir, w->mask, is_set),
                                     ir_int(LLVMVectorType(ir->i32, w->width), OBJECT_NONE));
    LLVMValueRef index = LLVMBuildPhi(ir->builder, ir->i64, "");
    LLVMValueRef following = ir_binary_int(ir, LLVMAdd, index, 1);
    ir_add_incoming(index, ir_i64(ir, 0), before);
    ir_add_incoming(index, following, ir_here(ir));
    struct found_range range = memory_found_range(w->unit, index);
    LLVMValueRef way = ir_binary(ir, LLVMSub, addresses, wide_splat(w, range.start));
    LLVMValueRef is_in = ir_compare(ir, LLVMIntULT, way, wide_splat(w, range.bytes));
    LLVMValueRef number = wide_splat(w, ir_resize(ir, range.object, ir->i32));
    sweep = end_sweep(w, sweep, is_in, number,
                      ir_compare_int(ir, LLVMIntNE, following, ABI_RANGE_COUNT));
    struct fork fork = {
        .ways = begin_first_way(ir, LLVMBuildNot(ir->builder, mask_any(w, sweep.left), ""), false)};
    wide_define(w, inst)->parts[0] =
        LLVMBuildIntToPtr(ir->builder, sweep.result, wide_part_type(w, ir->ptr), "");
    else_each_lane(w, inst, &fork);
}

static bool has_chosen_object(const struct widener *w, LLVMValueRef inst)
{
    struct access access;
    access_read(inst, &access);
    return !shape_is_uniform(&w->shapes, access.handle) ||
           (!access_object(w->unit, &access) && access_may_be_private(w->unit, &access));
}

bool is_about_chosen_object(struct widener *w, LLVMValueRef inst)
{
    if (!op_is_access(op_of(inst)))
        return op_of(inst) == OP_ADDRESS || op_of(inst) == OP_FIND;
    return has_chosen_object(w, inst) || may_be_stored_row(w, inst);
}

static void access_stored(struct widener *w, LLVMValueRef inst)
{
    struct fork fork = access_if_row(w, inst);
    begin_other_way(w, inst, &fork);
    if (has_chosen_object(w, inst))
        access_chosen(w, inst);
    else
        widen_access(w, inst);
    end_fork(w, inst, &fork);
}

void widen_chosen(struct widener *w, LLVMValueRef inst)
{
    if (op_of(inst) == OP_ADDRESS)
        wide_define(w, inst)->parts[0] = widen_address(w, LLVMGetOperand(inst, 0));
    else if (op_of(inst) == OP_FIND)
        widen_find(w, inst);
    else if (may_be_stored_row(w, inst))
        access_stored(w, inst);
    else
        access_chosen(w, inst);
}
