/* A vector of several registers keeps as many independent instructions in flight, which hides the
 * latency of a chain of dependent ones, and shares out the scalar work. It pays even when some
 * values spill, but not when most do.
 */
#include "compiler/vectorise/width.h"

#include "base/alloc.h"
#include "compiler/analysis/linear.h"
#include "compiler/analysis/loop.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/ops.h"
#include "compiler/ir/routine.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/teams.h"

/* Past this many instructions, wider code costs more to compile and to fetch than it saves. */
enum { MAX_SIZE = 3000 };
enum { MAX_REGISTERS = 4 };      /* that a vector of 32-bit lanes takes */
enum { MISS_INSTRUCTIONS = 48 }; /* that take as long as a miss of the cache in every lane */
enum { MIN_MASK_BYTES = 16 };    /* of the smallest vector register */

struct lifetimes {
    const struct shapes *shapes;
    unsigned width;
    struct map positions; /* of instructions, counting from 1 */
    int *changes;         /* in the number of live registers, at each position */
};

static size_t position_of(const struct lifetimes *lifetimes, LLVMValueRef inst)
{
    return (size_t)(uintptr_t)map_get(&lifetimes->positions, inst);
}

static size_t end_of(const struct lifetimes *lifetimes, int block)
{
    return position_of(lifetimes, cfg_terminator(&lifetimes->shapes->cfg, block));
}

/* A value counts up to its last use in its own loop. In inner loops it can be read from memory. */
static void add_lifetime(struct lifetimes *lifetimes, LLVMValueRef inst, int block)
{
    const struct cfg *cfg = &lifetimes->shapes->cfg;
    LLVMTypeRef type = LLVMTypeOf(inst);
    size_t start = position_of(lifetimes, inst), end = start;
    FOR_EACH_USE(use, inst) {
        LLVMValueRef user = LLVMGetUser(use);
        int user_block = cfg_block_of(cfg, user);
        bool is_carried = LLVMIsAPHINode(user) && user_block <= block;
        end = MAX(end, is_carried ? end_of(lifetimes, cfg->blocks[user_block].loop_end)
                                  : position_of(lifetimes, user));
    }
    int registers =
        end > start ? (int)cost_registers(lifetimes->shapes->unit, type, lifetimes->width) : 0;
    lifetimes->changes[start] += registers;
    lifetimes->changes[end] -= registers;
}

/* A loop that lanes leave one by one also holds two masks, and the results of those that have left.
 */
static unsigned find_kept(const struct shapes *shapes, unsigned depth, unsigned width)
{
    const struct cfg *cfg = &shapes->cfg;
    unsigned most = 0, masks = shapes->unit->target->has_mask_registers
                                   ? 0
                                   : DIVIDE_UP(width_choose_mask(shapes), 16);
    for (int i = 0; i < cfg->count; i++) {
        int loop = cfg->blocks[i].loop;
        if (!depth || cfg->blocks[i].depth != depth || !shape_is_uneven(shapes, loop))
            continue;
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            unsigned kept = masks;
            FOR_EACH_PHI(phi, cfg->blocks[*succ].ref)
                kept += cost_registers(shapes->unit, LLVMTypeOf(phi), width);
            most = cfg_is_in_loop(cfg, loop, *succ) ? most : MAX(most, kept);
        }
    }
    return most;
}

unsigned width_find_pressure(const struct shapes *shapes, unsigned width)
{
    const struct cfg *cfg = &shapes->cfg;
    struct lifetimes lifetimes = {.shapes = shapes, .width = width};
    unsigned deepest = cfg_deepest(cfg);
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            map_put(&lifetimes.positions, inst, (void *)(uintptr_t)(lifetimes.positions.count + 1));
    lifetimes.changes = alloc_array(lifetimes.positions.count + 1, sizeof *lifetimes.changes);
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (cfg->blocks[i].depth == deepest && shape_of(shapes, inst).kind == SHAPE_VARYING)
                add_lifetime(&lifetimes, inst, i);
    int live = 0, most = 1;
    for (size_t i = 0; i <= lifetimes.positions.count; i++) {
        live += lifetimes.changes[i];
        most = MAX(most, live);
    }
    free(lifetimes.changes);
    map_free(&lifetimes.positions);
    return (unsigned)most + find_kept(shapes, deepest, width);
}

/* How many vectors the deepest blocks need in flight. */
struct overlap {
    double waits;  /* to fill the waits in their longest chain of dependent instructions */
    double scalar; /* to outweigh their scalar instructions */
};

static struct overlap find_overlap(const struct shapes *shapes)
{
    double issue_cycles = shapes->unit->target->costs->chained_vector;
    const struct cfg *cfg = &shapes->cfg;
    unsigned deepest = cfg_deepest(cfg);
    OWNED struct map ready = {0}; /* the cycle, by instruction */
    double scalar = 0, vector = 1, longest = 0, waits = 0;
    for (int i = 0; i < cfg->count; i++) {
        if (cfg_is_header(cfg, i)) { /* one loop does not overlap with the next */
            waits += longest;
            longest = 0;
        }
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            bool is_access = access_read(inst, &access);
            if (cfg->blocks[i].depth != deepest)
                break;
            scalar += is_access ? 2 : 0;
            if (shape_is_scalar(shape_of(shapes, inst))) {
                scalar++;
                continue;
            }
            uintptr_t cycle = 0;
            for (unsigned k = 0; k < ir_operand_count(inst); k++)
                cycle = MAX(cycle, (uintptr_t)map_get(&ready, LLVMGetOperand(inst, k)));
            /* A load that waits for nothing can start early. */
            cycle += is_access && !cycle ? 0 : cost_latency(shapes->unit, inst);
            map_put(&ready, inst, (void *)cycle);
            longest = MAX(longest, (double)cycle);
            LLVMTypeRef type = is_access ? access.type : LLVMTypeOf(inst);
            if (cost_latency(shapes->unit, inst) && type != shapes->unit->ir.none)
                vector += (double)ir_store_bytes(&shapes->unit->ir, type) / 4 *
                          (is_access && ir_is_vector(type) ? 3 : 1);
        }
    }
    return (struct overlap){(waits + longest) / (issue_cycles * vector), scalar / vector};
}

/* Roughly how many instructions a vector of one register takes, with the largest routine. */
static unsigned find_size(const struct shapes *shapes, LLVMValueRef fn)
{
    unsigned size = 0, called_size = 0;
    FOR_EACH_INST(inst, fn) {
        struct access access;
        if (op_of(inst) == OP_CALL && !routine_is_rare(LLVMGetCalledValue(inst)))
            called_size = MAX(called_size, routine_size(LLVMGetCalledValue(inst)));
        if (!access_read(inst, &access)) {
            size += shape_of(shapes, inst).kind == SHAPE_VARYING;
            continue;
        }
        struct shape offset = shape_of(shapes, access.offset);
        bool is_scattered =
            !shape_is_linear(offset) || offset.is_doubtful || llabs(offset.stride) > 16;
        size += cost_access_size(shapes->unit, &access, is_scattered ? SPACING_APART : SPACING_ROW);
    }
    return size + called_size;
}

/* Whether a walk covers new memory each time that an enclosing loop repeats it. */
static bool is_walked_once(const struct shapes *shapes, int header, LLVMValueRef offset)
{
    const struct cfg *cfg = &shapes->cfg;
    int outer = cfg->blocks[header].outer_loop;
    struct linear_sum sum = linear_decompose(offset);
    for (const struct linear_term *term = sum.terms; term < sum.terms + sum.count; term++)
        if (cfg_block_of(cfg, term->value) >= outer && !shape_is_uniform(shapes, term->value))
            return true;
    return false;
}

/* Whether the deepest loops mostly have each lane walk once along a row that may be a multiple of a
 * page from its neighbour's. All those rows then compete for one set of the cache. */
static bool may_thrash(const struct shapes *shapes)
{
    const struct cfg *cfg = &shapes->cfg;
    unsigned deepest = cfg_deepest(cfg);
    uint64_t walked_bytes = 0, size = 0;
    for (int i = 0; deepest && i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            int64_t stride;
            int header = cfg->blocks[i].loop;
            if (cfg->blocks[i].depth < deepest)
                break;
            size += !shape_is_scalar(shape_of(shapes, inst));
            if (shape_is_uneven(shapes, header) || !access_read(inst, &access) ||
                object_is_static(access_object(shapes->unit, &access)))
                continue;
            struct shape offset = shape_of(shapes, access.offset);
            if ((!shape_is_linear(offset) ||
                 (offset.stride && offset.stride % shapes->unit->target->conflict_bytes == 0)) &&
                loop_find_stride(cfg, header, access.offset, &stride) &&
                is_walked_once(shapes, header, access.offset))
                walked_bytes += (uint64_t)llabs(stride);
        }
    return walked_bytes && 3 * walked_bytes >= size;
}

/* Whether lanes go their own ways along rows that are known to compete for the cache. */
static bool roams_conflicting_rows(const struct shapes *shapes, int loop,
                                   const struct access *access)
{
    if (loop == NO_BLOCK || !shape_is_uneven(shapes, loop) ||
        cfg_block_of(&shapes->cfg, access->offset) < loop ||
        access_may_be_private(shapes->unit, access))
        return false;
    struct linear_sum sum = linear_decompose(access->offset);
    for (const struct linear_term *term = sum.terms; term < sum.terms + sum.count; term++) {
        struct shape shape = shape_of(shapes, term->value);
        uint64_t stride_bytes = (uint64_t)shape.stride * term->factor;
        if (shape_is_linear(shape) && stride_bytes &&
            stride_bytes % shapes->unit->target->conflict_bytes == 0)
            return true;
    }
    return false;
}

/* Whether such accesses are a large part of the work in loops. */
static bool does_thrash(const struct shapes *shapes)
{
    const struct cfg *cfg = &shapes->cfg;
    unsigned conflicts = 0, size = 0;
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            size += cfg->blocks[i].depth && !shape_is_scalar(shape_of(shapes, inst));
            conflicts += access_read(inst, &access) &&
                         roams_conflicting_rows(shapes, cfg->blocks[i].loop, &access);
        }
    return conflicts * MISS_INSTRUCTIONS > size;
}

unsigned width_limit(const struct shapes *shapes)
{
    const struct unit *unit = shapes->unit;
    if (unit->has_loops && unit_has(unit, VARIANT_FEWER_ITEMS))
        return unit_has(unit, VARIANT_FOUR_EACH) ? 4 : 2;
    if (unit->is_for_teams)
        return MAX_TEAM;
    bool may_be_short = unit_is_regrouped(unit)
                            ? unit->has_loops && unit_has(unit, VARIANT_FEW_ITEMS)
                            : !unit->variant.local_size[unit->lane_dim];
    unsigned limit = unit->target->lanes * (may_be_short ? 1 : MAX_REGISTERS);
    return may_thrash(shapes) || does_thrash(shapes) ? MIN(limit, unit->target->cache_ways) : limit;
}

/* Values of 64 bits take two registers at the usual width. At half of it they take one, so fewer
 * spill, and no lanes are wasted. */
static bool is_better_halved(const struct shapes *shapes, unsigned pressure, double overlap)
{
    const struct target *target = shapes->unit->target;
    return pressure > target->registers && 4 * overlap < 1 && target->lanes >= 4 &&
           5 * width_find_pressure(shapes, target->lanes / 2) <= 3 * pressure;
}

unsigned width_choose(const struct unit *unit, LLVMValueRef fn)
{
    unsigned lanes = unit->target->lanes, registers = unit->target->registers;
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, fn, lanes, unit->lane_dim);
    unsigned pressure = width_find_pressure(&shapes, lanes), size = find_size(&shapes, fn),
             width = lanes;
    struct overlap needs = find_overlap(&shapes);
    double overlap = MAX(needs.waits, needs.scalar);
    unsigned limit = width_limit(&shapes);
    if (2 * pressure <= 5 * registers)
        width *= (overlap > 2 ? 1 : 2) * pressure <= registers ? MAX_REGISTERS : 2;
    /* Spilling is only worth it while there are waits to fill or, if it is light, scalar work to
     * share. */
    for (; width > lanes; width /= 2) {
        unsigned live = pressure * (width / lanes);
        if (4 * live <= 3 * registers ||
            2 * (live > 2 * registers ? needs.waits : overlap) * lanes > width)
            break;
    }
    /* Chars and shorts leave room in their registers for more lanes. */
    while (width < MAX_REGISTERS * lanes &&
           4 * width_find_pressure(&shapes, 2 * width) <= 5 * width_find_pressure(&shapes, width))
        width *= 2;
    while (width > lanes && width / lanes * size > MAX_SIZE)
        width /= 2;
    width = MIN(is_better_halved(&shapes, pressure, overlap) ? lanes / 2 : width, limit);
    /* A row should not end in a vector that is mostly empty. */
    uint64_t extent = unit_max_extent(unit, unit->lane_dim);
    while (width > lanes ? 8 * ROUND_UP(extent, width) > 9 * ROUND_UP(extent, lanes)
                         : width > 2 && extent <= width / 2)
        width /= 2;
    return width;
}

/* Masks come from comparisons and go into blends, and changing their size takes shuffles. So they
 * get the size that most of those have. */
unsigned width_choose_mask(const struct shapes *shapes)
{
    double votes[sizeof(uint64_t) + 1] = {0};
    for (int i = 0; i < shapes->cfg.count; i++)
        FOR_EACH_INST_IN(inst, shapes->cfg.blocks[i].ref) {
            LLVMValueRef data = NULL;
            if (LLVMIsACmpInst(inst) || LLVMIsASelectInst(inst))
                data = LLVMGetOperand(inst, 1);
            else if (LLVMIsAPHINode(inst)
                         ? shapes->flow[i].is_join
                         : LLVMIsACastInst(inst) &&
                               LLVMTypeOf(LLVMGetOperand(inst, 0)) == shapes->unit->ir.i1)
                data = inst;
            if (!data || shape_is_uniform(shapes, inst) || LLVMTypeOf(data) == shapes->unit->ir.i1)
                continue;
            uint64_t bytes =
                ir_store_bytes(&shapes->unit->ir, ir_component_type(LLVMTypeOf(data), 0));
            votes[MIN(bytes, sizeof(uint64_t))] += cfg_weight(&shapes->cfg, i);
        }
    unsigned best = sizeof(uint32_t);
    for (unsigned bytes = 1; bytes <= sizeof(uint64_t); bytes *= 2)
        if (votes[bytes] > votes[best] && bytes * shapes->width >= MIN_MASK_BYTES)
            best = bytes;
    return 8 * best;
}
