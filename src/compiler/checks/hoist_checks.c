/* Checks once, before a loop, the accesses that walk along an object in it. The loop gets a copy
 * without those checks, which runs instead when they all hold. vectorise/serial_loops.h plans which
 * loops get one, together with which loops run lane by lane, and this pass does both.
 *
 * The copy counts its own iterations, and takes each offset from that count and from the first
 * offset, which was checked. So it stays in bounds whatever the program's arithmetic does. The
 * tests for wrapping around only see to it that the copy does what the loop would have done. Needs:
 * proved regions. */
#include <stdlib.h>

#include "compiler/checks/passes.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/memory.h"
#include "compiler/vectorise/serial_loops.h"

struct walk {
    LLVMValueRef inst;
    struct indexed first; /* its offset on the first iteration */
    int64_t stride_bytes;
};

struct hoister {
    struct unit *unit;
    struct ir *ir;
    const struct cfg *cfg;
    int header;
    LLVMValueRef repeats;
    const struct map *shared_walks; /* if not NULL, the only accesses to test */
    bool has_other_access;          /* than the walks */
    ARRAY(struct walk) walks;
    struct map copies;
};

static LLVMValueRef value_after(struct hoister *hoister, LLVMValueRef value,
                                LLVMValueRef iterations)
{
    return loop_value_after(hoister->ir, hoister->cfg, hoister->header, value, iterations);
}

/* A widened value stops growing by equal steps if the narrow one wraps around. Tests that none
 * does. Each is tested on its own, since two wraps could cancel out by the last iteration. NULL if
 * there is no widening. */
static LLVMValueRef test_widenings(struct hoister *hoister, LLVMValueRef value)
{
    struct ir *ir = hoister->ir;
    if (cfg_block_of(hoister->cfg, value) < hoister->header || LLVMIsAPHINode(value))
        return NULL;
    LLVMValueRef narrow = LLVMGetOperand(value, 0), holds = test_widenings(hoister, narrow);
    if (!LLVMIsACastInst(value))
        return ir_both(ir, holds, test_widenings(hoister, LLVMGetOperand(value, 1)));
    if (LLVMIsATruncInst(value))
        return holds;
    int64_t stride;
    loop_find_stride(hoister->cfg, hoister->header, narrow, &stride);
    LLVMValueRef ends[] = {ir_i64(ir, 0), hoister->repeats};
    for (size_t i = 0; i < COUNT(ends); i++)
        ends[i] = LLVMBuildIntCast2(ir->builder, value_after(hoister, narrow, ends[i]), ir->i64,
                                    LLVMIsASExtInst(value) != NULL, "");
    LLVMValueRef way = ir_binary_int(ir, LLVMMul, ir_resize(ir, hoister->repeats, ir->i64), stride);
    return ir_both(ir, holds,
                   ir_compare(ir, LLVMIntEQ, ir_binary(ir, LLVMSub, ends[1], ends[0]), way));
}

/* Whether `value` gets from `first` to its last value in a straight line, which gives `last`. NULL
 * if that is certain. */
static LLVMValueRef test_line(struct hoister *hoister, LLVMValueRef value, LLVMValueRef first,
                              int64_t stride, LLVMValueRef *last)
{
    struct ir *ir = hoister->ir;
    LLVMValueRef repeats = ir_resize(ir, hoister->repeats, LLVMTypeOf(value));
    *last = ir_binary(ir, LLVMAdd, first, ir_binary_int(ir, LLVMMul, repeats, stride));
    return test_widenings(hoister, value);
}

static LLVMValueRef test_count(struct hoister *hoister, const struct loop_limit *limit)
{
    struct ir *ir = hoister->ir;
    LLVMValueRef last, first = value_after(hoister, limit->value, ir_i64(ir, 0));
    LLVMValueRef is_straight = test_line(hoister, limit->value, first, limit->stride, &last);
    if (!loop_may_skip_limit(limit))
        return is_straight;
    LLVMValueRef goes_on = ir_compare(ir, limit->predicate, last, limit->bound);
    return ir_both(ir, is_straight, LLVMBuildNot(ir->builder, goes_on, ""));
}

static LLVMValueRef first_offset(struct ir *ir, const struct walk *walk)
{
    LLVMValueRef index = ir_resize(ir, walk->first.index, ir->i64);
    return ir_binary_int(ir, LLVMAdd, ir_binary_int(ir, LLVMMul, index, walk->first.scale),
                         walk->first.bias);
}

/* NULL if the access is not one to test, or needs no test. */
static LLVMValueRef test_walk(struct hoister *hoister, LLVMValueRef inst)
{
    struct ir *ir = hoister->ir;
    struct access access;
    struct walk walk = {.inst = inst};
    if (!access_read(inst, &access) ||
        (hoister->shared_walks && !map_get(hoister->shared_walks, inst)))
        return NULL;
    if (!loop_find_walk(hoister->cfg, hoister->header, &access, &walk.stride_bytes)) {
        hoister->has_other_access = true;
        return NULL;
    }
    walk.first = memory_index_of(ir, access.offset);
    LLVMValueRef index = walk.first.index, last, zero = ir_i64(ir, 0);
    int64_t stride = walk.stride_bytes / walk.first.scale;
    walk.first.index = LLVMBuildFreeze(ir->builder, value_after(hoister, index, zero), "");
    ARRAY_PUSH(&hoister->walks, walk);
    LLVMValueRef holds = test_line(hoister, index, walk.first.index, stride, &last);
    bool is_checked = !(access.flags & ACCESS_UNCHECKED);
    LLVMValueRef limit = is_checked
                             ? memory_limit(hoister->unit, &access, ir_store_bytes(ir, access.type))
                             : ir_int(ir->i64, INT64_MAX);
    if (index != access.offset) {
        /* A 32-bit index has not wrapped if its ends, and the way between, are all under 2^31. */
        limit = memory_index_limit(ir, walk.first, limit, INT32_MAX);
        if (llabs(stride) > 1)
            holds = ir_both(
                ir, holds,
                ir_compare_int(ir, LLVMIntULT, hoister->repeats, INT32_MAX / llabs(stride)));
    }
    holds = ir_both(ir, holds, ir_compare(ir, LLVMIntULT, walk.first.index, limit));
    holds = ir_both(ir, holds, ir_compare(ir, LLVMIntULT, last, limit));
    return is_checked ? ir_both(ir, holds,
                                memory_is_aligned(hoister->unit, &access, first_offset(ir, &walk)))
                      : holds;
}

static void count_iterations(struct hoister *hoister, LLVMBasicBlockRef way_in)
{
    struct ir *ir = hoister->ir;
    LLVMBasicBlockRef header = map_get(&hoister->copies, hoister->cfg->blocks[hoister->header].ref),
                      latch = map_get(&hoister->copies, cfg_latch(hoister->cfg, hoister->header));
    ir_before(ir, LLVMGetFirstInstruction(header));
    LLVMValueRef done = LLVMBuildPhi(ir->builder, ir->i64, "iterations"),
                 branch = LLVMGetBasicBlockTerminator(latch);
    ir_before(ir, branch);
    ir_add_incoming(done, ir_i64(ir, 0), way_in);
    ir_add_incoming(done, ir_binary_int(ir, LLVMAdd, done, 1), latch);
    LLVMIntPredicate predicate = LLVMGetSuccessor(branch, 0) == header ? LLVMIntNE : LLVMIntEQ;
    LLVMSetCondition(branch,
                     ir_compare(ir, predicate, done, ir_resize(ir, hoister->repeats, ir->i64)));
    if (!hoister->has_other_access && !hoister->shared_walks) {
        ir_hint_loop(ir, branch, HINT_ONLY_WALKS, 0);
        hoister->unit->has_walking_loops = true;
    }
    ARRAY_FOR_EACH(walk, &hoister->walks) {
        LLVMValueRef copy = map_get(&hoister->copies, walk->inst);
        memory_mark_valid(hoister->unit, copy);
        ir_before(ir, copy);
        LLVMValueRef way = ir_binary_int(ir, LLVMMul, done, walk->stride_bytes);
        LLVMSetOperand(copy, 1, ir_binary(ir, LLVMAdd, first_offset(ir, walk), way));
    }
}

/* Returns what loop_copy() does, or NULL if the loop never has that many iterations. */
static LLVMBasicBlockRef hoist_checks(struct unit *unit, const struct shapes *shapes,
                                      struct serial_plan plan)
{
    struct ir *ir = &unit->ir;
    const struct cfg *cfg = &shapes->cfg;
    int header = plan.header;
    int64_t min_iterations = plan.min_iterations;
    OWNED struct map shared_walks = {0};
    if (plan.stays_in_lanes)
        FOR_EACH_INST_IN_LOOP(inst, cfg, header)
            if (serial_is_shared_walk(shapes, header, inst))
                map_add(&shared_walks, inst);
    struct hoister hoister = {.unit = unit,
                              .ir = ir,
                              .cfg = cfg,
                              .header = header,
                              .shared_walks = plan.stays_in_lanes ? &shared_walks : NULL};
    struct loop_limit limit;
    loop_find_limit(cfg, header, &limit);
    LLVMBasicBlockRef preheader = cfg_preheader(cfg, header);
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(preheader);
    ir_before(ir, entry);
    hoister.repeats = loop_count_repeats(ir, cfg, header, &limit);
    /* With strides under 2^24, the upper bound keeps every product exact. */
    LLVMValueRef is_long = ir_compare_int(
        ir, LLVMIntULT, ir_binary_int(ir, LLVMSub, hoister.repeats, min_iterations - 1),
        INT32_MAX - min_iterations);
    if (LLVMIsNull(is_long))
        return NULL;

    /* Short loops go their way before the tests. */
    ir_split_before(ir, entry);
    LLVMBasicBlockRef way_in = ir_new_block(ir, "hoisted"), tests = ir_new_block(ir, "tests");
    LLVMBuildCondBr(ir->builder, is_long, tests, preheader);
    ir_at_end(ir, tests);
    LLVMValueRef holds = test_count(&hoister, &limit);
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        holds = ir_both(ir, holds, test_walk(&hoister, inst));
    ir_branch_usually(ir, holds, way_in, preheader);
    LLVMBasicBlockRef exit = loop_copy(ir, cfg, header, way_in, &hoister.copies);
    count_iterations(&hoister, way_in);
    map_free(&hoister.copies);
    ARRAY_FREE(&hoister.walks);
    return exit;
}

static void carry_out(struct unit *unit, const struct shapes *shapes, struct serial_plan plan)
{
    LLVMBasicBlockRef exit =
        plan.min_iterations && unit_may_copy_loop(unit) ? hoist_checks(unit, shapes, plan) : NULL;
    if (exit && unit->width > 1 && !plan.stays_in_lanes)
        serial_mark(unit, exit);
    if (plan.stragglers == unit->width || (plan.stragglers && unit_may_copy_loop(unit)))
        serial_hand_over(unit, &shapes->cfg, plan);
}

void pass_hoist_checks(struct unit *unit, struct region *region)
{
    loops_normalise(&unit->ir, region->fn);
    OWNED_SHAPES struct shapes shapes =
        shapes_find(unit, region->fn, unit->width, unit->width > 1 ? unit->lane_dim : ALL_DIMS);
    OWNED serial_plans plans = serial_plan_loops(&shapes);
    for (size_t i = plans.count; i-- > 0;)
        carry_out(unit, &shapes, plans.items[i]);
    if (plans.count)
        ir_run(&unit->ir, region->fn, "unreachableblockelim");
}
