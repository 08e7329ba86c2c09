#include "compiler/vectorise/serial_loops.h"

#include <math.h>

#include "compiler/analysis/retry.h"
#include "compiler/edit/loops.h"
#include "compiler/vectorise/loop_cost.h"
#include "compiler/vectorise/teams.h"

/* How many times faster a serial loop must be estimated, since estimates are rough. */
#define SERIAL_MARGIN 1.25
/* More for stragglers, since a lane alone misses branches that the vector does not. */
#define STRAGGLER_MARGIN 1.6
/* A serial copy slows the vector loop down, above all at each entry. So an iteration of the vector
 * must take as long as this many of a lone lane; fewer, for a loop that is entered once. */
#define MIN_CROWD 4.0
#define MIN_CROWD_ENTERED_ONCE STRAGGLER_MARGIN

/* The share of a vector's iteration that checks must take, for a copy without them to pay. */
#define MIN_CHECKED_SHARE 0.07

enum {
    MIN_HOISTED_ITERATIONS = 6, /* for fewer, the tests before the loop cost more than they save */
    MASK_INSTRUCTIONS = 3,      /* for each register of a loop that lanes leave one by one */
    USUAL_ITERATIONS = 16,      /* of a loop whose length is not known */
};

/* What comes out of a serial loop is varying, which must not spoil the code after it. */
static bool has_varying_results(const struct shapes *shapes, int header)
{
    const struct cfg *cfg = &shapes->cfg;
    unsigned exits = 0;
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            if (cfg_is_in_loop(cfg, header, *succ))
                continue;
            exits++;
            FOR_EACH_PHI(phi, cfg->blocks[*succ].ref)
                if (shape_is_linear(shape_of(shapes, phi)) && !shape_is_uneven(shapes, header))
                    return false;
        }
    return exits == 1 || (exits && shape_is_uneven(shapes, header));
}

/* Whether it is an outermost loop to which each work-item comes with a count of its own. */
static bool has_own_count(const struct shapes *shapes, int header)
{
    struct loop_limit limit;
    return shapes->cfg.blocks[header].depth == 1 && loop_find_limit(&shapes->cfg, header, &limit) &&
           shapes->cfg.blocks[header].loop_end == header &&
           !(shape_is_linear(shape_of(shapes, limit.value)) &&
             shape_is_linear(shape_of(shapes, limit.bound)));
}

/* The last lanes may be about to leave too. So the vector goes on until it has lost as much time as
 * handing them over takes, which at worst doubles that loss. */
static void plan_stragglers(const struct shapes *shapes, const struct loop_cost *costs,
                            struct serial_plan *plan)
{
    const struct target *target = shapes->unit->target;
    double masking = target->has_mask_registers
                         ? 0
                         : (double)MASK_INSTRUCTIONS * target->costs->simple *
                               target->costs->vector_factor / target->lanes;
    double iteration = shapes->width * (costs->vector + masking),
           crowd = iteration / costs->checked;
    if (crowd < (has_own_count(shapes, plan->header) ? MIN_CROWD_ENTERED_ONCE : MIN_CROWD))
        return;
    plan->stragglers = MIN((unsigned)(crowd / STRAGGLER_MARGIN), shapes->width - 1);
    plan->patience = (unsigned)(shapes->unit->target->costs->hand_over_cycles / iteration);
}

bool serial_is_shared_walk(const struct shapes *shapes, int header, LLVMValueRef inst)
{
    struct access access;
    int64_t stride;
    return access_read(inst, &access) && !(access.flags & ACCESS_UNCHECKED) &&
           shape_is_uniform(shapes, access.handle) && shape_is_uniform(shapes, access.offset) &&
           loop_find_walk(&shapes->cfg, header, &access, &stride);
}

/* Each check of a shared walk is a comparison and a branch, as in a row of dynamic programming. */
static bool is_mostly_checking(const struct shapes *shapes, int header,
                               const struct loop_cost *costs)
{
    unsigned walks = 0;
    FOR_EACH_INST_IN_LOOP(inst, &shapes->cfg, header)
        walks += serial_is_shared_walk(shapes, header, inst);
    return walks > 1 && 2 * walks * shapes->unit->target->costs->simple >
                            MIN_CHECKED_SHARE * shapes->width * costs->vector;
}

static struct serial_plan plan_loop(const struct shapes *shapes, int header)
{
    struct serial_plan plan = {.header = header};
    /* Of the loops that keep step, only a retry leaves the same behind when lanes take turns. */
    if (shapes->unit->variant.is_lock_step && !retry_is_loop(shapes->unit, &shapes->cfg, header))
        return plan;
    bool can_hoist = loop_can_hoist_checks(&shapes->cfg, header),
         is_uneven = shape_is_uneven(shapes, header);
    const struct costs *figures = shapes->unit->target->costs;
    struct loop_cost costs;
    if (shapes->width == 1)
        plan.min_iterations = can_hoist ? MIN_HOISTED_ITERATIONS : 0;
    plan.is_mostly_hoisted = plan.min_iterations;
    if (shapes->width == 1 || !(is_uneven || loop_is_innermost(&shapes->cfg, header)) ||
        !has_varying_results(shapes, header) || !loop_cost_find(shapes, header, &costs))
        return plan;
    unsigned team = team_choose_size(shapes, header);
    costs.checked = fmax(costs.issue, costs.chain / team);
    double vector = is_uneven ? 2 * costs.vector : costs.vector; /* half the lanes are idle */
    double gain = vector - SERIAL_MARGIN * costs.hoisted;
    double entry =
        costs.is_lengthwise ? figures->vector_loop_entry_cycles : figures->loop_entry_cycles;
    /* Lanes that retry in step spoil each other's attempts. */
    bool is_serial = retry_is_loop(shapes->unit, &shapes->cfg, header) ||
                     vector > SERIAL_MARGIN * costs.checked +
                                  figures->loop_entry_cycles / (double)USUAL_ITERATIONS;
    /* A long loop gets no second copy. It goes lane by lane only on a sure estimate: one that
     * guesses at no branch, and at no vector of the kernel's own. */
    bool is_sure =
        shapes->cfg.blocks[header].loop_end == header && !shapes->unit->has_whole_vectors;
    if (costs.is_long && team == 1 && !(is_serial && is_sure))
        return plan;
    if (can_hoist && gain > 0)
        plan.min_iterations = is_serial ? 1 : (int64_t)fmin(ceil(entry / gain), INT16_MAX);
    plan.is_mostly_hoisted = plan.min_iterations && SERIAL_MARGIN * costs.hoisted < costs.checked;
    if (is_serial)
        plan.stragglers = shapes->width;
    else if (is_uneven)
        plan_stragglers(shapes, &costs, &plan);
    else if (can_hoist && !plan.min_iterations && is_mostly_checking(shapes, header, &costs))
        plan = (struct serial_plan){header, MIN_HOISTED_ITERATIONS, .stays_in_lanes = true};
    return plan;
}

/* An innermost loop gets copies first. A loop around it runs wholly lane by lane in its place, or
 * hands over its own stragglers as well, unless a loop inside gains much by hoisting. The plans are
 * in the reverse order of their loops. */
serial_plans serial_plan_loops(const struct shapes *shapes)
{
    serial_plans plans = {0};
    for (int i = shapes->cfg.count - 1; i > 0; i--) {
        if (!cfg_is_header(&shapes->cfg, i))
            continue;
        size_t outside = plans.count;
        bool has_hoisted = false, has_nest = false;
        for (; outside && cfg_is_in_loop(&shapes->cfg, i, plans.items[outside - 1].header);
             outside--) {
            has_hoisted |= plans.items[outside - 1].is_mostly_hoisted;
            has_nest |= !loop_is_innermost(&shapes->cfg, plans.items[outside - 1].header);
        }
        if (has_hoisted)
            continue;
        struct serial_plan plan = plan_loop(shapes, i);
        if (plan.stragglers == shapes->width)
            plans.count = outside;
        else if (has_nest) /* or each level would copy all those inside it */
            continue;
        if (plan.min_iterations || plan.stragglers)
            ARRAY_PUSH(&plans, plan);
    }
    return plans;
}

void serial_mark(struct unit *unit, LLVMBasicBlockRef exit)
{
    FOR_EACH_USE(edge, LLVMBasicBlockAsValue(exit))
        op_wrap_condition(unit, OP_ALONE, LLVMGetUser(edge));
}

/* Builds, after the phis of the loop's header, whether the time has come to hand over. */
static LLVMValueRef test_stragglers(struct unit *unit, const struct cfg *cfg,
                                    struct serial_plan plan)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef waited = LLVMBuildPhi(ir->builder, ir->i32, "waited"),
                 most = ir_i32(ir, plan.stragglers);
    LLVMValueRef are_few = op_build(unit, OP_FEW, ir->i1, &most, 1);
    LLVMValueRef next = ir_binary(ir, LLVMAdd, waited, ir_resize(ir, are_few, ir->i32));
    ir_add_incoming(waited, ir_i32(ir, 0), cfg_preheader(cfg, plan.header));
    ir_add_incoming(waited, next, cfg_latch(cfg, plan.header));
    return plan.patience ? ir_compare_int(ir, LLVMIntUGT, next, plan.patience) : are_few;
}

void serial_hand_over(struct unit *unit, const struct cfg *cfg, struct serial_plan plan)
{
    struct ir *ir = &unit->ir;
    int header = plan.header;
    OWNED struct map copies = {0};
    LLVMBasicBlockRef head = cfg->blocks[header].ref,
                      way_in = LLVMInsertBasicBlockInContext(ir->context, head, "stragglers");
    serial_mark(unit, loop_copy(ir, cfg, header, way_in, &copies));
    LLVMValueRef first = LLVMGetFirstInstruction(head);
    for (; LLVMIsAPHINode(first); first = LLVMGetNextInstruction(first)) {
        LLVMValueRef copy = map_get(&copies, first);
        LLVMSetOperand(copy, LLVMGetIncomingBlock(copy, 0) != way_in, first);
    }
    ir_split_before(ir, first);
    if (plan.stragglers == unit->width)
        LLVMBuildBr(ir->builder, way_in);
    else
        LLVMBuildCondBr(ir->builder, test_stragglers(unit, cfg, plan), way_in, head);
}
