/* Reports an asynchronous copy that is still under way when its memory is accessed, or when the
 * kernel ends. Each work-item keeps two records for each call that copies: of the latest copy that
 * it made, and of the oldest that nothing has waited for. Losing those between can only hide a
 * fault.
 *
 * A copy whose own event is plainly waited for in time gets no code. Records that last into the
 * running kernel slow one with two buffers, so they do only if unit_follows_all_copies(). Otherwise
 * an access is tested if the test is cheap or likely to fail, and a test stays only if the
 * optimiser finds the copy sure to be under way there: see prune_misuses.c.
 * Needs: checks, and numbered events. Keeps: the control-flow graph. Leaves: no marks. */
#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/edit/ssa.h"
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"

enum side { TARGET, SOURCE, SIDE_COUNT };
enum age { LATEST, OLDEST, AGE_COUNT };

/* A record is a variable for each. Each side has the last three, in that order. */
enum { IS_PENDING, EVENT, OBJECT, START, BYTES, FIELD_COUNT = OBJECT + 3 * SIDE_COUNT };

struct copy {
    LLVMValueRef marks[SIDE_COUNT];
    bool has_one_place[SIDE_COUNT]; /* all copies start at one constant offset in that object */
    bool may_lose_events;
    LLVMValueRef records[AGE_COUNT][FIELD_COUNT]; /* NULL until a test needs them */
};

/* A point from which no wait can be reached. More is sure there than at the kernel's end. */
struct end {
    LLVMValueRef inst;
    LLVMBasicBlockRef way; /* if only this successor of `inst` counts */
};

struct follower {
    struct unit *unit;
    struct ir *ir;
    struct cfg cfg;
    bool is_thorough;
    ARRAY(struct copy) copies;
    ARRAY(struct end) ends;
    value_list waits, originals;
};

/* ---- Where a copy may be under way ---- */

/* A copy that is given an event shares it. */
static LLVMValueRef first_event(LLVMValueRef event)
{
    while (mark_of(event) == MARK_COPY && !LLVMIsNull(LLVMGetOperand(event, COPY_EVENT)))
        event = LLVMGetOperand(event, COPY_EVENT);
    return event;
}

static struct map find_reach(const struct follower *pass, LLVMValueRef copy)
{
    OWNED struct map ends = {0};
    struct map reached = {0};
    ARRAY_FOR_EACH(wait, &pass->waits)
        if (mark_of(*wait) == MARK_WAITED_ALL ||
            first_event(LLVMGetOperand(*wait, MARK_OPERAND)) == first_event(copy))
            map_add(&ends, *wait);
    cfg_mark_reached(LLVMGetNextInstruction(copy), &ends, &reached, copy);
    /* A wait after a loop names only the last of the events that the loop has made. */
    if (map_get(&reached, copy) && first_event(copy) == copy) {
        map_free(&reached);
        cfg_mark_reached(LLVMGetNextInstruction(copy), &(struct map){0}, &reached, copy);
    }
    return reached;
}

/* Marks the blocks from whose starts a wait can be reached. */
static void mark_waiting(const struct cfg *cfg, int block, bool *may_wait)
{
    OWNED int_list pending = {0};
    ARRAY_PUSH(&pending, block);
    while (pending.count) {
        block = pending.items[--pending.count];
        if (block == NO_BLOCK || may_wait[block])
            continue;
        may_wait[block] = true;
        ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds)
            ARRAY_PUSH(&pending, *pred);
    }
}

/* In a block after which no wait can come: after its last wait, and after each copy past that. */
static void find_ends_within(struct follower *pass, LLVMValueRef terminator)
{
    for (LLVMValueRef inst = terminator; inst; inst = LLVMGetPreviousInstruction(inst)) {
        if (mark_of(inst) >= MARK_COPY)
            ARRAY_PUSH(&pass->ends, (struct end){LLVMGetNextInstruction(inst), NULL});
        if (mark_of(inst) >= MARK_WAITED)
            return;
    }
}

static void find_ends(struct follower *pass)
{
    const struct cfg *cfg = &pass->cfg;
    OWNED bool *may_wait = alloc_array((size_t)cfg->count, sizeof *may_wait);
    ARRAY_FOR_EACH(wait, &pass->waits)
        mark_waiting(cfg, cfg_block_of(cfg, *wait), may_wait);
    for (int i = 0; i < cfg->count; i++) {
        LLVMValueRef terminator = cfg_terminator(cfg, i);
        bool may_go_on = false;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            may_go_on |= may_wait[*succ];
        if (!may_go_on)
            find_ends_within(pass, terminator);
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            LLVMBasicBlockRef way = cfg->blocks[*succ].ref;
            if (may_go_on && !may_wait[*succ])
                ARRAY_PUSH(&pass->ends, ir_is_conditional(terminator)
                                            ? (struct end){terminator, way}
                                            : (struct end){ir_after_phis(way), NULL});
        }
    }
}

/* Whether a loop makes one event after another, and waits for none meanwhile. Few correct kernels
 * keep all of those outside an array, so such a copy is worth its records. */
static bool may_lose_events(const struct follower *pass, LLVMValueRef copy)
{
    OWNED struct map ends = {0}, reached = {0};
    ARRAY_FOR_EACH(wait, &pass->waits) {
        if (mark_of(*wait) == MARK_WAITED_ALL)
            return false;
        map_add(&ends, *wait);
    }
    cfg_mark_reached(LLVMGetNextInstruction(copy), &ends, &reached, copy);
    return first_event(copy) == copy && map_get(&reached, copy);
}

static bool has_one_place(const struct follower *pass, LLVMValueRef mark)
{
    LLVMValueRef handle = LLVMGetOperand(mark, MARK_HANDLE),
                 offset = LLVMGetOperand(mark, MARK_OFFSET);
    ARRAY_FOR_EACH(other, &pass->copies)
        for (enum side side = 0; side < SIDE_COUNT; side++)
            if (LLVMGetOperand(other->marks[side], MARK_HANDLE) == handle &&
                LLVMGetOperand(other->marks[side], MARK_OFFSET) != offset)
                return false;
    return LLVMIsAConstantInt(offset);
}

static bool is_in_loop(const struct follower *pass, LLVMValueRef inst)
{
    int block = cfg_block_of(&pass->cfg, inst);
    return block == NO_BLOCK || pass->cfg.blocks[block].depth;
}

/* Whether an access goes through the very pointer that a copy was given. */
static bool is_reached_from(LLVMValueRef offset, LLVMValueRef start)
{
    while (offset != start && LLVMIsABinaryOperator(offset) && ir_opcode(offset) == LLVMAdd)
        offset = LLVMGetOperand(offset, 0);
    return offset == start && !LLVMIsAConstant(start);
}

static bool wants_test(const struct follower *pass, const struct copy *copy, enum side side,
                       LLVMValueRef inst, const struct access *access)
{
    LLVMValueRef mark = copy->marks[side], handle = LLVMGetOperand(mark, MARK_HANDLE);
    enum space space = access_space(pass->unit, access);
    if (side == SOURCE && !access->value)
        return false;
    if (handle == access->handle)
        return pass->is_thorough || copy->has_one_place[side] ||
               is_reached_from(access->offset, LLVMGetOperand(mark, MARK_OFFSET)) ||
               (!is_in_loop(pass, mark) && !is_in_loop(pass, inst));
    return pass->is_thorough &&
           (!unit_object(pass->unit, handle) || !unit_object(pass->unit, access->handle)) &&
           (space == SPACE_GENERIC || space == op_constant(mark, COPY_SPACE));
}

/* ---- Tests ---- */

static LLVMValueRef add_variable(struct follower *pass, LLVMTypeRef type)
{
    struct ir *ir = pass->ir;
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(pass->unit->fn)));
    LLVMValueRef variable = ir_variable(ir, type);
    ir_before(ir, LLVMGetNextInstruction(variable));
    ir_set(ir, variable, LLVMConstNull(type));
    return variable;
}

static void add_records(struct follower *pass, struct copy *copy)
{
    for (enum age age = 0; age < AGE_COUNT; age++)
        for (unsigned i = 0; i < FIELD_COUNT && !copy->records[age][i]; i++)
            copy->records[age][i] =
                add_variable(pass, i == IS_PENDING ? pass->ir->i1 : pass->ir->i64);
}

static uint64_t number_if_known(const struct unit *unit, LLVMValueRef handle)
{
    const struct object *object = unit_object(unit, handle);
    return object ? unit_number(unit, object) : OBJECT_NONE;
}

static void test_access(struct follower *pass, const struct copy *copy, enum side side,
                        LLVMValueRef inst, const struct access *access)
{
    struct unit *unit = pass->unit;
    struct ir *ir = pass->ir;
    uint64_t object = number_if_known(unit, LLVMGetOperand(copy->marks[side], MARK_HANDLE));
    struct abi_misuse misuse = {side == TARGET ? MISUSE_COPY_TARGET : MISUSE_COPY_SOURCE,
                                object ? object : number_if_known(unit, access->handle),
                                access->value ? SITE_STORE : SITE_LOAD,
                                LLVMGetDebugLocLine(copy->marks[TARGET])};
    ir_before(ir, inst);
    LLVMValueRef number = handle_build_number(unit, access->handle), meets_any = ir_int(ir->i1, 0),
                 is_pending = NULL;
    for (enum age age = 0; age < (pass->is_thorough ? AGE_COUNT : 1); age++) {
        const LLVMValueRef *place = copy->records[age] + 3 * (size_t)side;
        LLVMValueRef way = ir_binary(ir, LLVMSub, access->offset, ir_get(ir, place[START]));
        LLVMValueRef meets =
            ir_both(ir, ir_compare(ir, LLVMIntEQ, number, ir_get(ir, place[OBJECT])),
                    ir_compare(ir, LLVMIntULT, way, ir_get(ir, place[BYTES])));
        is_pending = ir_get(ir, copy->records[age][IS_PENDING]);
        meets_any = ir_binary(ir, LLVMOr, meets_any, ir_both(ir, is_pending, meets));
    }
    misuse_build(unit, inst, misuse, meets_any,
                 pass->is_thorough ? NULL : ir_resize(ir, is_pending, ir->i64));
}

static void test_end(struct follower *pass, const struct copy *copy, struct end end)
{
    struct ir *ir = pass->ir;
    LLVMValueRef mark = copy->marks[TARGET];
    ir_before(ir, end.inst);
    LLVMValueRef is_pending = ir_binary(ir, LLVMOr, ir_get(ir, copy->records[LATEST][IS_PENDING]),
                                        ir_get(ir, copy->records[OLDEST][IS_PENDING]));
    LLVMValueRef leaves = end.way ? LLVMGetCondition(end.inst) : NULL;
    if (end.way && end.way != LLVMGetSuccessor(end.inst, 0))
        leaves = LLVMBuildNot(ir->builder, leaves, "");
    uint64_t object = number_if_known(pass->unit, LLVMGetOperand(mark, MARK_HANDLE));
    misuse_build(pass->unit, mark, (struct abi_misuse){MISUSE_COPY_AT_END, .object = object},
                 ir_both(ir, leaves, is_pending),
                 copy->may_lose_events || pass->is_thorough ? NULL
                                                            : ir_resize(ir, is_pending, ir->i64));
}

static void add_tests(struct follower *pass, struct copy *copy)
{
    OWNED struct map reached = find_reach(pass, copy->marks[TARGET]);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct access access;
        copy->has_one_place[side] = has_one_place(pass, copy->marks[side]);
        ARRAY_FOR_EACH(inst, &pass->originals)
            if (map_get(&reached, *inst) && access_read(*inst, &access) &&
                wants_test(pass, copy, side, *inst, &access)) {
                add_records(pass, copy);
                test_access(pass, copy, side, *inst, &access);
            }
    }
    copy->may_lose_events = may_lose_events(pass, copy->marks[TARGET]);
    ARRAY_FOR_EACH(end, &pass->ends)
        if (map_get(&reached, end->inst)) {
            add_records(pass, copy);
            test_end(pass, copy, *end);
        }
}

/* ---- Keeping the records ---- */

static void start_copy(struct follower *pass, const struct copy *copy, LLVMValueRef event)
{
    struct ir *ir = pass->ir;
    LLVMValueRef fields[FIELD_COUNT] = {ir_int(ir->i1, 1), event};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        LLVMValueRef mark = copy->marks[side], *place = fields + 3 * (size_t)side;
        place[OBJECT] = handle_build_number(pass->unit, LLVMGetOperand(mark, MARK_HANDLE));
        place[START] = LLVMGetOperand(mark, MARK_OFFSET);
        place[BYTES] = LLVMGetOperand(mark, COPY_BYTES);
    }
    const LLVMValueRef *latest = copy->records[LATEST], *oldest = copy->records[OLDEST];
    LLVMValueRef is_taken = ir_get(ir, oldest[IS_PENDING]);
    for (unsigned i = 0; i < FIELD_COUNT; i++) {
        ir_set(ir, oldest[i],
               ir_select(ir, is_taken, ir_get(ir, oldest[i]), ir_get(ir, latest[i])));
        ir_set(ir, latest[i], fields[i]);
    }
}

static void end_copy(struct follower *pass, const struct copy *copy, LLVMValueRef wait)
{
    struct ir *ir = pass->ir;
    ir_before(ir, wait);
    for (enum age age = 0; age < AGE_COUNT; age++) {
        const LLVMValueRef *record = copy->records[age];
        LLVMValueRef is_other = mark_of(wait) == MARK_WAITED_ALL
                                    ? ir_int(ir->i1, 0)
                                    : ir_compare(ir, LLVMIntNE, ir_get(ir, record[EVENT]),
                                                 LLVMGetOperand(wait, MARK_OPERAND));
        ir_set(ir, record[IS_PENDING], ir_both(ir, ir_get(ir, record[IS_PENDING]), is_other));
    }
}

/* Events count from 1. */
static void keep_records(struct follower *pass)
{
    struct ir *ir = pass->ir;
    LLVMValueRef counter = add_variable(pass, ir->i64);
    ARRAY_FOR_EACH(copy, &pass->copies) {
        LLVMValueRef mark = copy->marks[TARGET], given = LLVMGetOperand(mark, COPY_EVENT);
        ir_before(ir, mark);
        LLVMValueRef fresh = ir_binary_int(ir, LLVMAdd, ir_get(ir, counter), 1);
        ir_set(ir, counter, fresh);
        LLVMValueRef event = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, given, 0), fresh, given);
        LLVMReplaceAllUsesWith(mark, event);
        if (!copy->records[LATEST][IS_PENDING])
            continue;
        start_copy(pass, copy, event);
        ARRAY_FOR_EACH(wait, &pass->waits)
            end_copy(pass, copy, *wait);
    }
}

/* ---- The pass ---- */

static void follow(struct follower *pass)
{
    bool has_tests = false;
    pass->cfg = cfg_build(pass->unit->fn);
    find_ends(pass);
    ARRAY_FOR_EACH(copy, &pass->copies) {
        add_tests(pass, copy);
        has_tests |= copy->records[LATEST][IS_PENDING] != NULL;
    }
    if (has_tests) {
        keep_records(pass);
        ssa_promote(pass->ir, pass->unit->fn);
    }
    cfg_free(&pass->cfg);
}

void pass_instrument_copies(struct unit *unit)
{
    struct follower pass = {
        .unit = unit, .ir = &unit->ir, .is_thorough = unit_follows_all_copies(unit)};
    FOR_EACH_INST(inst, unit->fn) {
        ARRAY_PUSH(&pass.originals, inst);
        if (mark_of(inst) == MARK_COPY)
            ARRAY_PUSH(&pass.copies,
                       (struct copy){.marks = {inst, LLVMGetOperand(inst, COPY_SOURCE)}});
        else if (mark_of(inst) >= MARK_WAITED)
            ARRAY_PUSH(&pass.waits, inst);
    }
    if (pass.copies.count)
        follow(&pass);
    FOR_EACH_INST(inst, unit->fn)
        if (mark_of(inst))
            ir_replace(inst, ir_i64(&unit->ir, 0));
    ARRAY_FREE(&pass.copies);
    ARRAY_FREE(&pass.waits);
    ARRAY_FREE(&pass.ends);
    ARRAY_FREE(&pass.originals);
}
