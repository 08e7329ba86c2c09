/* Chooses the innermost loops that run for one work-item after another, and hoists their checks.
 *
 * On the scalar path that is every loop. Inside vector code it wins where lanes mostly touch
 * scattered memory: a vector would gather for lanes that have finished, and walk as many streams at
 * once as it has lanes. A work-item that walks along memory may then be vectorised along the loop,
 * by LLVM. Needs: proved regions. Leaves: such a loop's exits behind an OP_ALONE. */
#include <math.h>
#include <stdlib.h>

#include "compiler/checks/hoist.h"
#include "compiler/simd/passes.h"
#include "compiler/simd/shape.h"

/* Costs are in cycles, for one work-item and one pass. */
#define SIMPLE_CYCLES 0.3
#define MISSED_BRANCH_CYCLES 2.0
#define SERIAL_MARGIN 1.25

enum {
    MIN_HOISTED_PASSES = 6,
    USUAL_PASSES = 16,
    ENTRY_CYCLES = 12, /* of starting and ending the loop for a lane */
    LENGTHWISE_ENTRY_CYCLES = 30,
    MAX_CHAIN_INSTRUCTIONS = 64,
};

struct costs {
    double vector, checked, hoisted;
    bool is_lengthwise; /* LLVM can vectorise the hoisted loop */
};

struct plan {
    int header;
    bool is_serial;     /* the loop itself */
    int64_t min_passes; /* for a serial copy with hoisted checks; 0 if there is none */
};

static bool is_uneven(const struct shapes *shapes, int header)
{
    return shapes->flow[header].mask_source == header;
}

static double lanes_of(const struct shapes *shapes)
{
    return variant_lanes(shapes->unit->variant.simd);
}

static void add_access(const struct shapes *shapes, int header, const struct access *access,
                       struct costs *costs)
{
    static const double packed = 0.55, gathered = 1.3, scattered = 2, missed_line = 6;
    int64_t stride, bytes = (int64_t)ir_store_bytes(&shapes->unit->ir, access->type);
    bool walks = hoist_find_stride(&shapes->cfg, header, access, &stride);
    bool is_private = access_may_be_private(shapes->unit, access);
    struct shape offset = shape_of(shapes, access->offset);
    bool is_row = shape_is_linear(offset) && llabs(offset.stride) <= (is_private ? 0 : 16);
    double plain = access->value ? 0.6 : 0.4;
    /* Lanes share the cache line that a lone work-item would fetch for one element. */
    if (is_row && offset.stride && !object_is_static(unit_object(shapes->unit, access->handle)) &&
        !(walks && llabs(stride) <= 16))
        plain += missed_line;
    double checked = plain + (access->flags & ACCESS_UNCHECKED ? 0 : SIMPLE_CYCLES);
    costs->checked += checked;
    costs->hoisted += walks ? plain : checked;
    costs->is_lengthwise &=
        walks && !is_private && (llabs(stride) == bytes || (!stride && !access->value));
    bool is_packed =
        walks && !is_private && stride == bytes && bytes <= 4 && !is_uneven(shapes, header);
    if (is_row && access->op != OP_ATOMIC)
        costs->vector += 1 / lanes_of(shapes);
    else
        costs->vector +=
            (access->value ? scattered : gathered) * (is_packed ? packed / gathered : 1);
}

static void add_arithmetic(const struct shapes *shapes, int header, LLVMValueRef inst,
                           struct costs *costs)
{
    int64_t stride;
    bool counts = loop_find_stride(&shapes->cfg, header, inst, &stride);
    double cycles = SIMPLE_CYCLES,
           registers = ir_store_bytes(&shapes->unit->ir, LLVMTypeOf(inst)) > 4 ? 2 : 1;
    if (op_of(inst) == OP_DIVIDE || LLVMGetInstructionOpcode(inst) == LLVMFDiv ||
        ir_is_intrinsic(inst, "llvm.sqrt"))
        cycles = 4;
    costs->checked += cycles;
    costs->hoisted += counts ? 0 : cycles;
    costs->vector += shape_is_linear(shape_of(shapes, inst))
                         ? cycles / shapes->width
                         : 1.3 * cycles * registers / lanes_of(shapes);
    costs->is_lengthwise &= op_of(inst) == OP_NONE;
}

/* False if the instruction needs its neighbours, or is much cheaper for all lanes at once. */
static bool add_instruction(const struct shapes *shapes, int header, LLVMValueRef inst,
                            struct costs *costs)
{
    enum op op = op_of(inst);
    struct access access;
    if (op == OP_QUERY || op == OP_BALLOT || op == OP_SHUFFLE || op == OP_LANE_BARRIER ||
        op == OP_WATCH || op == OP_SUSPECT)
        return false;
    if (access_read(inst, &access))
        add_access(shapes, header, &access, costs);
    else if (!LLVMIsAPHINode(inst) && !LLVMIsACastInst(inst) &&
             LLVMTypeOf(inst) != shapes->unit->ir.none)
        add_arithmetic(shapes, header, inst, costs);
    return true;
}

/* How long `value` takes once the header's `phi` is known, or -INFINITY if it does not wait for it.
 */
static double chain_cycles(const struct cfg *cfg, LLVMValueRef phi, LLVMValueRef value, int *budget)
{
    int header = cfg_block_of(cfg, phi), block = cfg_block_of(cfg, value);
    if (value == phi)
        return 0;
    double longest = -INFINITY;
    if (block < header || (block == header && LLVMIsAPHINode(value)) || --*budget < 0)
        return longest;
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        longest = fmax(longest, chain_cycles(cfg, phi, LLVMGetOperand(value, i), budget));
    return longest + op_latency(value);
}

/* Whether the passes may be combined in any order. */
static bool is_reduction(LLVMValueRef phi, LLVMValueRef next)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(next);
    if (!LLVMIsAInstruction(next) || ir_operand_count(next) < 2 ||
        LLVMGetOperand(next, LLVMGetOperand(next, 0) != phi ? ir_operand_count(next) - 1 : 0) !=
            phi)
        return false;
    if (LLVMGetNextUse(LLVMGetFirstUse(phi)))
        return false;
    FOR_EACH_USE(use, next)
        if (!LLVMIsAPHINode(LLVMGetUser(use)))
            return false;
    if (LLVMCanValueUseFastMathFlags(next))
        return (opcode == LLVMFAdd || ir_is_intrinsic(next, "llvm.fmuladd")) &&
               (LLVMGetFastMathFlags(next) & LLVMFastMathAllowReassoc);
    return opcode == LLVMAdd || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
           ir_is_intrinsic(next, "llvm.smin") || ir_is_intrinsic(next, "llvm.smax") ||
           ir_is_intrinsic(next, "llvm.umin") || ir_is_intrinsic(next, "llvm.umax");
}

/* One work-item cannot go round faster than what each pass needs from the one before. */
static void add_chains(const struct shapes *shapes, int header, struct costs *costs)
{
    const struct cfg *cfg = &shapes->cfg;
    double longest = 1;
    FOR_EACH_PHI(phi, cfg->blocks[header].ref) {
        int budget = MAX_CHAIN_INSTRUCTIONS;
        LLVMValueRef next = loop_next_value(cfg, phi);
        longest = fmax(longest, chain_cycles(cfg, phi, next, &budget));
        int64_t stride;
        costs->is_lengthwise &=
            loop_find_stride(cfg, header, phi, &stride) || is_reduction(phi, next);
    }
    costs->checked = fmax(costs->checked, longest);
    costs->hoisted = costs->is_lengthwise ? 2 * costs->hoisted / lanes_of(shapes)
                                          : fmax(costs->hoisted, longest);
}

static bool find_costs(const struct shapes *shapes, int header, struct costs *costs)
{
    const struct cfg *cfg = &shapes->cfg;
    int end = cfg->blocks[header].loop_end;
    *costs = (struct costs){.is_lengthwise = end == header};
    for (int i = header; i <= end; i++) {
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (!add_instruction(shapes, header, inst, costs))
                return false;
        if (i < end && shapes->flow[i].is_divergent) {
            costs->checked += MISSED_BRANCH_CYCLES;
            costs->hoisted += MISSED_BRANCH_CYCLES;
        }
    }
    add_chains(shapes, header, costs);
    if (is_uneven(shapes, header)) /* half the lanes are idle */
        costs->vector *= 2;
    return true;
}

/* What comes out of a serial loop is varying, which must not spoil the code after it. */
static bool has_varying_results(const struct shapes *shapes, int header)
{
    int exit = loop_single_exit(&shapes->cfg, header);
    if (exit == NO_BLOCK)
        return false;
    FOR_EACH_PHI(phi, shapes->cfg.blocks[exit].ref)
        if (shape_is_linear(shape_of(shapes, phi)))
            return false;
    return true;
}

static struct plan plan_loop(const struct shapes *shapes, int header)
{
    struct plan plan = {.header = header};
    bool can_hoist = hoist_is_possible(&shapes->cfg, header);
    struct costs costs;
    if (shapes->width == 1) {
        plan.min_passes = can_hoist ? MIN_HOISTED_PASSES : 0;
    } else if (has_varying_results(shapes, header) && find_costs(shapes, header, &costs)) {
        double gain = costs.vector - SERIAL_MARGIN * costs.hoisted;
        double entry = costs.is_lengthwise ? LENGTHWISE_ENTRY_CYCLES : ENTRY_CYCLES;
        plan.is_serial =
            costs.vector > SERIAL_MARGIN * costs.checked + (double)ENTRY_CYCLES / USUAL_PASSES;
        if (can_hoist && gain > 0)
            plan.min_passes = plan.is_serial ? 1 : (int64_t)fmin(ceil(entry / gain), INT16_MAX);
    }
    return plan;
}

static void make_alone(struct unit *unit, LLVMValueRef branch)
{
    LLVMValueRef condition = LLVMGetCondition(branch);
    ir_before(&unit->ir, branch);
    LLVMSetCondition(branch, op_build(unit, OP_ALONE, unit->ir.i1, &condition, 1));
}

static void carry_out(struct unit *unit, const struct cfg *cfg, struct plan plan)
{
    LLVMValueRef copy = plan.min_passes && unit_may_copy_loop(unit)
                            ? hoist_checks(unit, cfg, plan.header, plan.min_passes)
                            : NULL;
    if (copy && unit->width > 1)
        make_alone(unit, copy);
    for (int i = plan.header; plan.is_serial && i <= cfg->blocks[plan.header].loop_end; i++)
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (!cfg_is_in_loop(cfg, plan.header, *succ))
                make_alone(unit, LLVMGetBasicBlockTerminator(cfg->blocks[i].ref));
}

void pass_serial(struct unit *unit)
{
    if (!unit->has_loops || unit->is_unoptimised)
        return;
    ARRAY_FOR_EACH(region, &unit->regions) {
        struct shapes shapes;
        ARRAY(struct plan) plans = {0};
        ir_run(&unit->ir, region->fn, CFG_NORMAL_FORM);
        shapes_find(&shapes, unit, region->fn, unit->width,
                    unit->width > 1 ? unit->lane_dim : ALL_DIMS);
        for (int i = 0; i < shapes.cfg.count; i++)
            if (loop_is_innermost(&shapes.cfg, i))
                ARRAY_PUSH(&plans, plan_loop(&shapes, i));
        ARRAY_FOR_EACH(plan, &plans)
            carry_out(unit, &shapes.cfg, *plan);
        ARRAY_FREE(&plans);
        shapes_free(&shapes);
    }
}
