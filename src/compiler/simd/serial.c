/* Chooses the loops that run for one work-item after another, and hoists their checks.
 *
 * On the scalar path that is every loop. Inside vector code it wins where lanes mostly touch
 * scattered memory, and once few lanes are left in a loop that costs the same for few as for all. A
 * work-item that walks along memory may then be vectorised along the loop, by LLVM. Needs: proved
 * regions. Leaves: copies of such loops, with one exit each behind an OP_ALONE. */
#include <math.h>

#include "compiler/checks/hoist.h"
#include "compiler/ir/loop_copy.h"
#include "compiler/simd/loop_cost.h"
#include "compiler/simd/passes.h"

#define SERIAL_MARGIN 1.25

enum {
    MIN_HOISTED_PASSES = 6,
    USUAL_PASSES = 16,
    ENTRY_CYCLES = 12, /* of starting and ending the loop for a lane */
    LENGTHWISE_ENTRY_CYCLES = 30,
    MIN_STRAGGLERS = 3, /* for fewer, counting the lanes on each pass costs more than it saves */
};

struct plan {
    int header;
    int64_t min_passes;     /* for a serial copy with hoisted checks; 0 if there is none */
    unsigned stragglers;    /* so many lanes or fewer go on in a serial copy; may be all */
    bool is_mostly_hoisted; /* or gains much when it is */
};

typedef ARRAY(struct plan) plan_list;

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

static struct plan plan_loop(const struct shapes *shapes, int header)
{
    struct plan plan = {.header = header};
    bool can_hoist = hoist_is_possible(&shapes->cfg, header),
         is_uneven = shape_is_uneven(shapes, header);
    struct loop_cost costs;
    if (shapes->width == 1)
        plan.min_passes = can_hoist ? MIN_HOISTED_PASSES : 0;
    plan.is_mostly_hoisted = plan.min_passes;
    if (shapes->width == 1 || !(is_uneven || loop_is_innermost(&shapes->cfg, header)) ||
        !has_varying_results(shapes, header) || !loop_cost_find(shapes, header, &costs))
        return plan;
    double vector = is_uneven ? 2 * costs.vector : costs.vector; /* half the lanes are idle */
    double gain = vector - SERIAL_MARGIN * costs.hoisted;
    double entry = costs.is_lengthwise ? LENGTHWISE_ENTRY_CYCLES : ENTRY_CYCLES;
    bool is_serial =
        vector > SERIAL_MARGIN * costs.checked + (double)ENTRY_CYCLES / (double)USUAL_PASSES;
    if (can_hoist && gain > 0)
        plan.min_passes = is_serial ? 1 : (int64_t)fmin(ceil(entry / gain), INT16_MAX);
    plan.is_mostly_hoisted = plan.min_passes && SERIAL_MARGIN * costs.hoisted < costs.checked;
    unsigned stragglers = (unsigned)(shapes->width * costs.vector / costs.checked / 2);
    plan.stragglers = is_serial                                   ? shapes->width
                      : is_uneven && stragglers >= MIN_STRAGGLERS ? stragglers
                                                                  : 0;
    return plan;
}

/* Of a nest, only one loop gets copies: the innermost if that pays. One that runs wholly lane by
 * lane takes in those that have no checks to hoist. The last loop comes first. */
static plan_list plan_loops(const struct shapes *shapes)
{
    plan_list plans = {0};
    for (int i = shapes->cfg.count - 1; i > 0; i--) {
        if (!cfg_is_header(&shapes->cfg, i))
            continue;
        size_t outside = plans.count;
        bool has_hoisted = false;
        for (; outside && cfg_is_in_loop(&shapes->cfg, i, plans.items[outside - 1].header);
             outside--)
            has_hoisted |= plans.items[outside - 1].is_mostly_hoisted;
        if (has_hoisted)
            continue;
        struct plan plan = plan_loop(shapes, i);
        if (outside < plans.count ? plan.stragglers == shapes->width
                                  : plan.min_passes || plan.stragglers) {
            plans.count = outside;
            ARRAY_PUSH(&plans, plan);
        }
    }
    return plans;
}

static void make_alone(struct unit *unit, LLVMBasicBlockRef exit)
{
    FOR_EACH_USE(edge, LLVMBasicBlockAsValue(exit)) {
        LLVMValueRef branch = LLVMGetUser(edge), condition = LLVMGetCondition(branch);
        ir_before(&unit->ir, branch);
        LLVMSetCondition(branch, op_build(unit, OP_ALONE, unit->ir.i1, &condition, 1));
    }
}

/* The copy takes over at the head of the loop, from wherever each work-item has got to. */
static void hand_over(struct unit *unit, const struct cfg *cfg, int header, unsigned stragglers)
{
    struct ir *ir = &unit->ir;
    struct map copies = {0};
    LLVMBasicBlockRef head = cfg->blocks[header].ref,
                      way_in = LLVMInsertBasicBlockInContext(ir->context, head, "stragglers");
    make_alone(unit, loop_copy(ir, cfg, header, way_in, &copies));
    LLVMValueRef first = LLVMGetFirstInstruction(head);
    for (; LLVMIsAPHINode(first); first = LLVMGetNextInstruction(first)) {
        LLVMValueRef copy = map_get(&copies, first);
        LLVMSetOperand(copy, LLVMGetIncomingBlock(copy, 0) != way_in, first);
    }
    map_free(&copies);
    ir_split_before(ir, first);
    if (stragglers == unit->width) {
        LLVMBuildBr(ir->builder, way_in);
        return;
    }
    LLVMValueRef most = ir_i32(ir, stragglers);
    LLVMValueRef are_few = op_build(unit, OP_FEW, ir->i1, &most, 1);
    LLVMBuildCondBr(ir->builder, are_few, way_in, head);
}

static void carry_out(struct unit *unit, const struct cfg *cfg, struct plan plan)
{
    LLVMBasicBlockRef exit = plan.min_passes && unit_may_copy_loop(unit)
                                 ? hoist_checks(unit, cfg, plan.header, plan.min_passes)
                                 : NULL;
    if (exit && unit->width > 1)
        make_alone(unit, exit);
    if (plan.stragglers == unit->width || (plan.stragglers && unit_may_copy_loop(unit)))
        hand_over(unit, cfg, plan.header, plan.stragglers);
}

void pass_serial(struct unit *unit)
{
    if (!unit->has_loops || unit->is_unoptimised)
        return;
    ARRAY_FOR_EACH(region, &unit->regions) {
        struct shapes shapes;
        cfg_normalise(&unit->ir, region->fn);
        shapes_find(&shapes, unit, region->fn, unit->width,
                    unit->width > 1 ? unit->lane_dim : ALL_DIMS);
        plan_list plans = plan_loops(&shapes);
        for (size_t i = plans.count; i-- > 0;)
            carry_out(unit, &shapes.cfg, plans.items[i]);
        if (plans.count)
            ir_run(&unit->ir, region->fn, "unreachableblockelim");
        ARRAY_FREE(&plans);
        shapes_free(&shapes);
    }
}
