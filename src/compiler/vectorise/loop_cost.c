#include "compiler/vectorise/loop_cost.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "compiler/analysis/loop.h"
#include "compiler/vectorise/access/table.h"

enum {
    LONG_LOOP_INSTRUCTIONS = 400,
    MAX_LOOP_INSTRUCTIONS = 4000,
    MAX_CHAINS = 16,      /* phis whose chains are followed, so that the time stays linear */
    INNER_ITERATIONS = 4, /* taken for an inner loop, whose length is not known */
};

static void add_access(const struct shapes *shapes, int header, const struct access *access,
                       struct loop_cost *costs)
{
    const struct costs *figures = shapes->unit->target->costs;
    int64_t stride, bytes = (int64_t)ir_store_bytes(&shapes->unit->ir, access->type);
    bool walks = loop_find_walk(&shapes->cfg, header, access, &stride);
    bool is_private = access_may_be_private(shapes->unit, access);
    struct shape offset = shape_of(shapes, access->offset);
    bool is_row =
        shape_is_linear(offset) && llabs(offset.stride) <= (is_private ? 0 : ROW_STRIDE_BYTES);
    double plain = cost_scalar_access(shapes->unit, access);
    /* A look-up in a table becomes an operand of the instruction that uses it. */
    if (!is_row && !walks && !access->value && access->flags & ACCESS_UNCHECKED)
        plain -= figures->simple;
    /* Lanes share the cache line that a lone work-item would fetch for one element. */
    if (is_row && offset.stride && !object_is_static(access_object(shapes->unit, access)) &&
        !(walks && llabs(stride) <= ROW_STRIDE_BYTES))
        plain += figures->missed_line;
    double checked = plain + (access->flags & ACCESS_UNCHECKED ? 0 : figures->simple);
    costs->checked += checked;
    costs->hoisted += walks ? plain : checked;
    costs->is_lengthwise &= walks && !is_private && !ir_is_vector(access->type) &&
                            (llabs(stride) == bytes || (!stride && !access->value));
    bool is_packed =
        walks && !is_private && stride == bytes && bytes <= 4 && !shape_is_uneven(shapes, header);
    enum spacing spacing = is_packed ? SPACING_PACKED : SPACING_APART;
    unsigned entries = is_row ? 0 : table_count_entries(shapes, access);
    if (entries)
        costs->vector +=
            cost_permuting(shapes->unit, access, entries) / shapes->unit->target->lanes;
    else
        costs->vector += cost_access_in_lanes(
            shapes->unit, access, is_row && access->op != OP_ATOMIC ? SPACING_ROW : spacing);
    if (!shape_is_uniform(shapes, access->handle))
        costs->vector +=
            cost_choosing_in_lanes(shapes->unit, access, is_row ? SPACING_ROW : spacing);
}

static void add_arithmetic(const struct shapes *shapes, int header, LLVMValueRef inst,
                           struct loop_cost *costs)
{
    int64_t stride;
    bool counts = loop_find_stride(&shapes->cfg, header, inst, &stride);
    double cycles = cost_scalar(shapes->unit, inst);
    costs->checked += cycles;
    costs->hoisted += counts ? 0 : cycles;
    costs->vector += shape_is_scalar(shape_of(shapes, inst)) ? cycles / shapes->width
                                                             : cost_in_lanes(shapes->unit, inst);
    costs->is_lengthwise &= op_of(inst) == OP_NONE;
}

bool loop_can_run_alone(LLVMValueRef inst)
{
    static const enum op shared[] = {OP_QUERY, OP_BALLOT, OP_SHUFFLE, OP_LANE_BARRIER,
                                     OP_FEW,   OP_WATCH,  OP_SUSPECT, OP_SYNC};
    enum op op = op_of(inst);
    for (size_t i = 0; i < COUNT(shared); i++)
        if (op == shared[i])
            return false;
    return true;
}

static bool add_instruction(const struct shapes *shapes, int header, LLVMValueRef inst,
                            struct loop_cost *costs)
{
    struct access access;
    if (!loop_can_run_alone(inst))
        return false;
    if (access_read(inst, &access))
        add_access(shapes, header, &access, costs);
    else if (!LLVMIsAPHINode(inst) && !LLVMIsACastInst(inst) && !LLVMIsAExtractElementInst(inst) &&
             LLVMTypeOf(inst) != shapes->unit->ir.none)
        add_arithmetic(shapes, header, inst, costs);
    return true;
}

static unsigned latency_of(const struct shapes *shapes, LLVMValueRef inst, bool is_in_lanes)
{
    const struct costs *figures = shapes->unit->target->costs;
    unsigned latency = cost_latency(shapes->unit, inst);
    if (!is_in_lanes || !latency || shape_is_linear(shape_of(shapes, inst)))
        return latency;
    return op_is_access(op_of(inst)) ? figures->gather_latency
                                     : MAX(latency, figures->vector_latency);
}

/* How long a phi's next value takes once the phi is known; 0 if it does not wait for that. */
static double chain_cycles(const struct shapes *shapes, int header, LLVMValueRef phi,
                           bool is_in_lanes)
{
    const struct cfg *cfg = &shapes->cfg;
    OWNED struct map ready = {0}; /* one more than the cycle, by instruction */
    map_put(&ready, phi, (void *)1);
    FOR_EACH_INST_IN_LOOP(inst, cfg, header) {
        uintptr_t cycle = 0;
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            cycle = MAX(cycle, (uintptr_t)map_get(&ready, LLVMGetOperand(inst, i)));
        if (cycle && !(LLVMIsAPHINode(inst) && cfg_block_of(cfg, inst) == header))
            map_put(&ready, inst, (void *)(cycle + latency_of(shapes, inst, is_in_lanes)));
    }
    uintptr_t cycle = (uintptr_t)map_get(&ready, loop_next_value(cfg, phi));
    return cycle ? (double)(cycle - 1) : 0;
}

/* Whether the iterations may be combined in any order. */
static bool is_reduction(LLVMValueRef phi, LLVMValueRef next)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(next);
    if (!LLVMIsAInstruction(next) || ir_operand_count(next) < 2 ||
        LLVMGetOperand(next, LLVMGetOperand(next, 0) != phi ? ir_operand_count(next) - 1 : 0) !=
            phi)
        return false;
    if (!ir_has_one_use(phi))
        return false;
    FOR_EACH_USE(use, next)
        if (!LLVMIsAPHINode(LLVMGetUser(use)))
            return false;
    return opcode == LLVMAdd || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
           ir_is_intrinsic(next, "llvm.smin") || ir_is_intrinsic(next, "llvm.smax") ||
           ir_is_intrinsic(next, "llvm.umin") || ir_is_intrinsic(next, "llvm.umax");
}

/* The longest chains of instructions from one iteration to the next. */
struct chains {
    double alone, in_lanes;
};

static struct chains find_chains(const struct shapes *shapes, int header)
{
    struct chains longest = {.alone = 1};
    unsigned count = 0;
    FOR_EACH_PHI(phi, shapes->cfg.blocks[header].ref) {
        if (++count > MAX_CHAINS)
            break;
        longest.alone = fmax(longest.alone, chain_cycles(shapes, header, phi, false));
        longest.in_lanes = fmax(longest.in_lanes, chain_cycles(shapes, header, phi, true));
    }
    return longest;
}

static bool only_counts_and_reduces(const struct cfg *cfg, int header)
{
    int64_t stride;
    FOR_EACH_PHI(phi, cfg->blocks[header].ref)
        if (!loop_find_stride(cfg, header, phi, &stride) &&
            !is_reduction(phi, loop_next_value(cfg, phi)))
            return false;
    return true;
}

/* No loop goes round faster than what each iteration needs from the one before. */
static void add_chains(const struct shapes *shapes, int header, struct loop_cost *costs)
{
    struct chains chains = find_chains(shapes, header);
    costs->is_lengthwise &= only_counts_and_reduces(&shapes->cfg, header);
    costs->issue = costs->checked;
    costs->chain = chains.alone;
    costs->vector = fmax(costs->vector, chains.in_lanes / shapes->width);
    costs->checked = fmax(costs->checked, chains.alone);
    costs->hoisted = costs->is_lengthwise ? 2 * costs->hoisted / shapes->unit->target->lanes
                                          : fmax(costs->hoisted, chains.alone);
}

/* For each block of the loop, the share of its iterations in which one work-item gets there, if
 * each way of a branch is as likely as the other. The caller frees the array. */
static double *find_shares(const struct cfg *cfg, int header)
{
    int end = cfg->blocks[header].loop_end;
    double *shares = alloc_array((size_t)(end - header) + 1, sizeof *shares);
    shares[0] = 1;
    for (int i = header; i <= end; i++) {
        unsigned ways = 0;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            ways += *succ > i && *succ <= end;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            if (*succ > i && *succ <= end)
                shares[*succ - header] += shares[i - header] / ways;
    }
    return shares;
}

/* Whether LLVM can run a block for several iterations at once, of which only some may reach it. */
static bool can_be_masked(const struct shapes *shapes, int header, int block)
{
    const struct cfg *cfg = &shapes->cfg;
    int latch = cfg->blocks[header].loop_end;
    ARRAY_FOR_EACH(succ, &cfg->blocks[block].succs)
        if (block < latch && *succ > latch)
            return false;
    unsigned least_bytes = shapes->unit->target->min_masked_bytes;
    struct access access;
    FOR_EACH_INST_IN(inst, cfg->blocks[block].ref)
        if (access_read(inst, &access) && !cfg_dominates(cfg, block, latch) &&
            (!least_bytes || ir_store_bytes(&shapes->unit->ir, access.type) < least_bytes))
            return false;
    return true;
}

bool loop_cost_find(const struct shapes *shapes, int header, struct loop_cost *costs)
{
    const struct cfg *cfg = &shapes->cfg;
    int end = cfg->blocks[header].loop_end;
    unsigned size = 0;
    *costs = (struct loop_cost){.is_lengthwise = loop_is_innermost(cfg, header)};
    OWNED double *shares = find_shares(cfg, header);
    for (int i = header; i <= end; i++) {
        struct loop_cost own = {.is_lengthwise = true};
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (++size > MAX_LOOP_INSTRUCTIONS ||
                !add_instruction(shapes, cfg->blocks[i].loop, inst, &own))
                return false;
        if (i != header && cfg_is_header(cfg, i) && cfg->blocks[i].loop_end == i) {
            own.is_lengthwise = false;
            add_chains(shapes, i, &own);
        }
        /* A vector goes both ways, and a lone work-item one, which the CPU may not foresee. */
        double missed = i < end && shapes->flow[i].is_divergent
                            ? shapes->unit->target->costs->missed_branch
                            : 0;
        double iterations = cfg->blocks[i].loop == header ? 1 : INNER_ITERATIONS;
        double idle =
            cfg->blocks[i].loop != header && shape_is_uneven(shapes, cfg->blocks[i].loop) ? 2 : 1;
        costs->vector += idle * iterations * (own.vector + missed / shapes->width);
        double share = shares[i - header];
        costs->checked += share * iterations * (own.checked + missed);
        costs->hoisted += share * iterations * (own.hoisted + missed);
        costs->is_lengthwise &= own.is_lengthwise && can_be_masked(shapes, header, i);
    }
    costs->is_long = size > LONG_LOOP_INSTRUCTIONS;
    add_chains(shapes, header, costs);
    return true;
}
