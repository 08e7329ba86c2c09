/* Estimates the cycles that a work-item takes in each layout, and takes the least. */
#include "compiler/vectorise/packing.h"

#include <math.h>

#include "base/alloc.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/loops.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/access/table.h"
#include "compiler/vectorise/width.h"

/* Estimates are rough. Split vectors must lose by this factor, and a wider vector win by that. It
 * must win by more without a loop, whose time then goes on memory that no estimate sees. */
#define SPLIT_MARGIN 1.1
#define WIDER_MARGIN 1.03
#define WIDER_MARGIN_WITHOUT_LOOP 1.08

enum {
    MAX_VALUE_REGISTERS = 8, /* that one whole vector takes */
    ITEM_INSTRUCTIONS = 2,   /* of the loop over the work-items */
};

struct estimate {
    const struct shapes *shapes;
    struct layout_of_lanes lanes;
    struct map ready; /* by instruction: one more than the cycles since its iteration began */
};

static enum spacing spacing_of(const struct shapes *shapes, const struct access *access)
{
    struct shape offset = shape_of(shapes, access->offset);
    uint64_t bytes = ir_store_bytes(&shapes->unit->ir, access->type);
    if (!shape_is_scalar(offset))
        return SPACING_APART;
    uint64_t stride = (uint64_t)llabs(offset.stride);
    if (!stride || stride == bytes || (stride > bytes && stride <= ROW_STRIDE_BYTES))
        return SPACING_ROW;
    return SPACING_PACKED;
}

/* Whether each iteration goes on to another part of a buffer, and not to the next bytes. The lanes
 * of a row then share the wait for it. */
static bool goes_down_column(const struct shapes *shapes, int loop, const struct access *access)
{
    const struct cfg *cfg = &shapes->cfg;
    int64_t step;
    return loop != NO_BLOCK && shape_of(shapes, access->offset).stride &&
           cfg_block_of(cfg, access->offset) >= loop &&
           !object_is_static(access_object(shapes->unit, access)) &&
           !(loop_find_walk(cfg, loop, access, &step) &&
             llabs(step) <= shapes->unit->target->line_bytes);
}

static double issue_cycles(const struct estimate *estimate, int loop, LLVMValueRef inst)
{
    const struct shapes *shapes = estimate->shapes;
    const struct unit *unit = shapes->unit;
    struct layout_of_lanes lanes = estimate->lanes, alone = {.width = 1, .is_whole = true};
    struct access access;
    int64_t step;
    /* Much of what counts along with the loop ends up in addresses; all, once checks are hoisted.
     */
    if (loop != NO_BLOCK && shape_is_scalar(shape_of(shapes, inst)) &&
        loop_find_stride(&shapes->cfg, loop, inst, &step))
        return lanes.width > 1 ? cost_of_vector(unit, inst, alone) / 2 : 0;
    if (!access_read(inst, &access))
        return cost_of_vector(unit, inst, shape_is_scalar(shape_of(shapes, inst)) ? alone : lanes);
    if (shape_is_uniform(shapes, inst) && !access.value)
        return cost_of_vector_access(unit, &access, SPACING_ROW, alone);
    enum spacing spacing = spacing_of(shapes, &access);
    unsigned entries =
        spacing == SPACING_APART && lanes.width > 1 ? table_count_entries(shapes, &access) : 0;
    if (entries)
        return cost_permuting(unit, &access, entries) *
               cost_registers(unit, unit->ir.i32, lanes.width);
    bool is_far = spacing == SPACING_ROW && goes_down_column(shapes, loop, &access);
    return cost_of_vector_access(unit, &access, spacing, lanes) +
           (is_far ? unit->target->costs->missed_line : 0);
}

/* Follows what an iteration computes from the values that the one before has left it. */
static double ready_cycles(struct estimate *estimate, int loop, LLVMValueRef inst)
{
    const struct shapes *shapes = estimate->shapes;
    uintptr_t ready = 0;
    if (LLVMIsAPHINode(inst) && cfg_block_of(&shapes->cfg, inst) == loop)
        ready = !shape_is_linear(shape_of(shapes, inst));
    else
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            if (cfg_block_of(&shapes->cfg, LLVMGetOperand(inst, i)) >= loop)
                ready = MAX(ready, (uintptr_t)map_get(&estimate->ready, LLVMGetOperand(inst, i)));
    if (!ready)
        return 0;
    unsigned latency = cost_latency(shapes->unit, inst);
    if (latency && (estimate->lanes.width > 1 || ir_is_vector(LLVMTypeOf(inst))))
        latency = MAX(latency, shapes->unit->target->costs->vector_latency);
    map_put(&estimate->ready, inst, (void *)(ready + latency));
    return (double)(ready + latency - 1);
}

/* The share of its loop's iterations in which a block runs, and what its branch then costs. The
 * more lanes there are, the likelier it is that one wants the block, or another iteration. */
static double block_cycles(const struct estimate *estimate, int block, double issue)
{
    const struct shapes *shapes = estimate->shapes;
    const struct cfg *cfg = &shapes->cfg;
    double unanimous = pow(0.5, estimate->lanes.width);
    int source = shapes->flow[block].mask_source;
    if (shapes->flow[block].is_divergent)
        issue += unanimous * shapes->unit->target->costs->missed_branch;
    if (source && !cfg_is_header(cfg, source))
        issue *= 1 - unanimous;
    for (int loop = cfg->blocks[block].loop; loop != NO_BLOCK; loop = cfg->blocks[loop].outer_loop)
        issue *= shape_is_uneven(shapes, loop) ? 2 - 2 * unanimous : 1;
    return issue;
}

/* For one work-item. An iteration of an innermost loop takes longer than both its instructions and
 * its chain of dependent ones, since the CPU never overlaps them perfectly. */
static double estimate_cycles(const struct shapes *shapes, struct layout_of_lanes lanes)
{
    const struct cfg *cfg = &shapes->cfg;
    const struct unit *unit = shapes->unit;
    struct estimate estimate = {.shapes = shapes, .lanes = lanes};
    double simple = unit->target->costs->simple, total = (double)ITEM_INSTRUCTIONS * simple,
           size = 0;
    double stretch = 0, chain = 0; /* of the innermost loop, or of the block */
    unsigned deepest = cfg_deepest(cfg), live = width_find_pressure(shapes, lanes.width);
    for (int i = 0; i < cfg->count; i++) {
        int loop = cfg->blocks[i].loop;
        bool is_innermost = loop != NO_BLOCK && loop_is_innermost(cfg, loop);
        double issue = 0;
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            issue += issue_cycles(&estimate, loop, inst);
            chain = is_innermost ? fmax(chain, ready_cycles(&estimate, loop, inst)) : 0;
        }
        size += cfg->blocks[i].depth == deepest ? issue / simple : 0;
        stretch += block_cycles(&estimate, i, issue);
        if (is_innermost ? i < cfg->blocks[loop].loop_end : !deepest && i + 1 < cfg->count)
            continue;
        stretch = cfg->blocks[i].depth == deepest ? cost_with_spills(unit, stretch, live) : stretch;
        total += cfg_weight(cfg, i) * hypot(stretch, chain);
        stretch = chain = 0;
    }
    map_free(&estimate.ready);
    size = cost_size_with_spills(unit, size, live);
    uint64_t extent = unit_max_extent(unit, unit->lane_dim);
    uint64_t vectors = DIVIDE_UP(extent, lanes.width);
    return total * cost_of_fetching(unit, size) * (double)vectors / (double)extent;
}

void packing_split(struct ir *ir, LLVMValueRef fn)
{
    ir_run(ir, fn, "scalarizer,instsimplify,adce");
    loops_normalise(ir, fn);
}

/* Tried on a copy, since the components of a vector may prove to have simple shapes. */
static double estimate_split(struct unit *unit)
{
    OWNED struct map copies = {0};
    LLVMValueRef copy = clone_new_function(&unit->ir, "");
    clone_function(&unit->ir, copy, unit->fn, &copies);
    packing_split(&unit->ir, copy);
    OWNED_SHAPES struct shapes shapes =
        shapes_find(unit, copy, unit->target->lanes, unit->lane_dim);
    /* Whole vectors get the width that the estimate likes best, so split ones must too. */
    unsigned width = width_choose(unit, copy);
    double cycles = estimate_cycles(&shapes, (struct layout_of_lanes){width, false});
    while ((width /= 2) >= unit->target->lanes)
        cycles = fmin(cycles, estimate_cycles(&shapes, (struct layout_of_lanes){width, false}));
    LLVMDeleteFunction(copy);
    return cycles;
}

/* The most work-items whose vectors could be kept whole; 0 if they have none of their own. */
static unsigned find_widest(const struct shapes *shapes)
{
    const struct unit *unit = shapes->unit;
    uint64_t bytes = 0, count = 0;
    bool has_triples = false;
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        LLVMTypeRef type = access_read(inst, &access) ? access.type : LLVMTypeOf(inst);
        if (!ir_is_vector(type))
            continue;
        count = MAX(count, ir_component_count(type));
        if (shape_is_uniform(shapes, inst))
            continue;
        bytes = MAX(bytes, ir_store_bytes(&unit->ir, type));
        has_triples |= ir_component_count(type) == 3;
    }
    /* Triples side by side need shuffles at each access, and LLVM takes a long vector of odd length
     * apart between blocks. */
    if (!bytes || has_triples || count > MAX_COMPONENTS ||
        unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED))
        return bytes != 0;
    uint64_t widest =
        MIN(MAX_VALUE_REGISTERS * 4 * unit->target->lanes / bytes, MAX_WHOLE_ELEMENTS / count);
    unsigned limit = width_limit(shapes);
    return (unsigned)MAX(MIN(widest, limit), 1);
}

unsigned packing_choose(struct unit *unit)
{
    OWNED_SHAPES struct shapes shapes =
        shapes_find(unit, unit->fn, unit->target->lanes, unit->lane_dim);
    unsigned widest = find_widest(&shapes), chosen = 0;
    double best = INFINITY, margin = unit->has_loops ? WIDER_MARGIN : WIDER_MARGIN_WITHOUT_LOOP;
    for (unsigned width = 1; width <= widest; width *= 2) {
        double cycles = estimate_cycles(&shapes, (struct layout_of_lanes){width, true});
        if (margin * cycles < best) {
            best = cycles;
            chosen = width;
        }
    }
    /* Where one work-item's vectors spill already, splitting them only adds to that. */
    bool is_crowded = chosen > 1 && width_find_pressure(&shapes, 1) > unit->target->registers;
    if (chosen && estimate_split(unit) < (is_crowded ? best / SPLIT_MARGIN : SPLIT_MARGIN * best))
        chosen = 0;
    return chosen;
}
