/* Chooses a kernel's path, scalar or vector; for a vector the dimension that its lanes lie along,
 * and how many they are; and says why. Needs: the normal form. Leaves: for the vector path,
 * OpenCL's vector types split into components wherever they can be, unless they stay whole. */
#include <math.h>

#include "compiler/analysis/shape.h"
#include "compiler/analysis/waiting.h"
#include "compiler/ir/ops.h"
#include "compiler/target/cost.h"
#include "compiler/vectorise/packing.h"
#include "compiler/vectorise/passes.h"
#include "compiler/vectorise/sections.h"
#include "compiler/vectorise/teams.h"
#include "compiler/vectorise/width.h"

enum {
    MIN_USEFUL_LANES = 3,
    MAX_VECTOR_PRIVATE_BYTES = 256 << 10, /* for each lane; more would overflow the caches */
    MAX_COMPONENT_BYTES = 16,             /* that a lane's buffer holds: see widen_lanes.c */
    LARGE_ARRAY_BYTES = 8 << 10,          /* see mark_roamed_arrays() */
};

static void survey(struct unit *unit, const struct cfg *cfg)
{
    for (int i = 0; i < cfg->count; i++)
        unit->has_loops |= cfg->blocks[i].depth > 0;
    FOR_EACH_INST(inst, unit->fn)
        unit->has_barriers |= op_of(inst) == OP_BARRIER;
    ARRAY_FOR_EACH(object, &unit->objects) {
        if (object->home != HOME_PRIVATE)
            continue;
        unit->has_loose_private |= !object->family && !handle_is_only_accessed(object->handle);
        if (LLVMGetFirstUse(object->handle) && !object->is_shadow)
            unit->private_item_bytes += object->size_bytes;
    }
}

static void mark_deciders(struct unit *unit, const struct cfg *cfg)
{
    OWNED value_list deciders = waiting_find_deciders(unit, cfg);
    ARRAY_FOR_EACH(inst, &deciders) {
        struct access access;
        access_read(*inst, &access);
        unit->sites.items[access.site].may_end_loop = true;
    }
}

static bool has_lanes(const struct ir *ir, LLVMTypeRef type)
{
    for (unsigned i = 0; i < ir_component_count(type); i++) {
        LLVMTypeRef component = ir_component_type(type, i);
        LLVMTypeKind kind = LLVMGetTypeKind(component);
        if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind ||
            ir_store_bytes(ir, component) > MAX_COMPONENT_BYTES)
            return false;
    }
    return true;
}

/* Such arrays of several lanes would not fit the nearest cache together. */
static bool mark_roamed_arrays(const struct shapes *shapes)
{
    unsigned deepest = MAX(cfg_deepest(&shapes->cfg), 1);
    bool has_any = false;
    for (int i = 0; i < shapes->cfg.count; i++)
        FOR_EACH_INST_IN(inst, shapes->cfg.blocks[i].ref) {
            struct access access;
            if (shapes->cfg.blocks[i].depth < deepest || !access_read(inst, &access))
                continue;
            struct object *object = access_object(shapes->unit, &access);
            if (object && object->home == HOME_PRIVATE && object->size_bytes >= LARGE_ARRAY_BYTES &&
                !shape_is_uniform(shapes, access.offset))
                has_any = object->is_roamed = true;
        }
    return has_any;
}

/* Why the vector path would be the slower one, or NULL. The shadow checks need all lanes. */
static const char *find_drawback(struct unit *unit)
{
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, unit->target->lanes, ALL_DIMS);
    const char *drawback = NULL;
    if (mark_roamed_arrays(&shapes))
        drawback = "each work-item goes its own way through a large private array";
    if (unit->may_wait)
        drawback = "a loop may wait for another work-item, as a lock does";
    if (drawback && !unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED) &&
        sections_can_be_made(&shapes.cfg)) {
        unit->is_for_teams = !sections_leave_enough(unit, &shapes.cfg);
        unit->has_sections = !unit->is_for_teams || teams_suit_kernel(&shapes);
    }
    if (unit->has_sections)
        drawback = NULL;
    return drawback;
}

static const char *find_obstacle(struct unit *unit)
{
    if (unit->target->lanes == 1)
        return "vectorising is switched off";
    FOR_EACH_INST(inst, unit->fn)
        if (!has_lanes(&unit->ir, LLVMTypeOf(inst)))
            return "it computes with a type that has no vector form";
    if (unit_has_fixed_lanes(unit))
        return NULL;
    if (unit->is_unoptimised)
        return "it was built with -cl-opt-disable";
    if (unit->private_item_bytes > MAX_VECTOR_PRIVATE_BYTES)
        return "each work-item has more than 256 KiB of private memory";
    return find_drawback(unit);
}

static double access_cost(const struct shapes *shapes, const struct access *access)
{
    const struct unit *unit = shapes->unit;
    struct shape offset = shape_of(shapes, access->offset);
    uint64_t stride = shape_is_linear(offset) ? (uint64_t)llabs(offset.stride) : UINT64_MAX;
    if (stride <= MAX(ir_store_bytes(&unit->ir, access->type), 4))
        return ir_component_count(access->type) * cost_access_in_lanes(unit, access, SPACING_ROW);
    return cost_access_in_lanes(
        unit, access, stride <= unit->target->line_bytes ? SPACING_PACKED : SPACING_APART);
}

/* Of one work-item, if the lanes lie along `dim`. */
static double dimension_cost(const struct unit *unit, unsigned dim)
{
    unsigned width = unit->target->lanes;
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, width, dim);
    double simple = unit->target->costs->simple * unit->target->costs->vector_factor / width,
           cost = simple;
    for (int i = 0; i < shapes.cfg.count; i++)
        FOR_EACH_INST_IN(inst, shapes.cfg.blocks[i].ref) {
            struct access access;
            cost += cfg_weight(&shapes.cfg, i) *
                    (access_read(inst, &access) ? access_cost(&shapes, &access) : simple);
        }
    uint64_t extent = unit_max_extent(unit, dim);
    uint64_t vectors = DIVIDE_UP(extent, width);
    return cost * (double)vectors / (double)extent;
}

static bool is_asked_for(const struct unit *unit, unsigned dim)
{
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_QUERY && op_constant(inst, 0) <= QUERY_LOCAL_ID &&
            op_constant(inst, 1) == dim)
            return true;
    return dim == 0;
}

/* Dimension 0 is what programmers lay their data out for, so another must be clearly better. */
static bool choose_dimension(struct unit *unit)
{
    unsigned candidates[3], count = 0;
    for (unsigned dim = 0; dim < 3; dim++)
        if (unit_max_extent(unit, dim) >= MIN_USEFUL_LANES && is_asked_for(unit, dim))
            candidates[count++] = dim;
    double best = INFINITY;
    for (unsigned i = 0; i < count; i++) {
        double cost = count > 1 ? dimension_cost(unit, candidates[i]) : 0;
        if (cost < 0.7 * best) {
            best = cost;
            unit->lane_dim = candidates[i];
        }
    }
    return count > 0;
}

/* With too few work-items for each thread to fill a register, only teams can gain. */
static bool has_enough_items(const struct unit *unit)
{
    if (!unit->has_loops || !unit_has(unit, VARIANT_FEWER_ITEMS) || unit_has_fixed_lanes(unit))
        return true;
    if (!unit_has(unit, VARIANT_TWO_EACH))
        return false;
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, 2, unit->lane_dim);
    return teams_suit_kernel(&shapes);
}

void pass_plan_lanes(struct unit *unit)
{
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    survey(unit, &cfg);
    unit->may_wait = waiting_is_possible(unit, &cfg);
    mark_deciders(unit, &cfg);
    const char *obstacle = find_obstacle(unit);
    if (!obstacle && !unit_has_fixed_lanes(unit) && !choose_dimension(unit))
        obstacle = "too few work-items lie side by side";
    if (!obstacle && !has_enough_items(unit))
        obstacle = "its few work-items are better spread over the threads";
    unsigned whole_width = obstacle || unit_has_fixed_lanes(unit) ? 0 : packing_choose(unit);
    if (whole_width == 1)
        obstacle = "its own vector types fill the registers";
    /* The kernel and the application have been told how wide a sub-group is. */
    if (obstacle && unit->info->uses_sub_groups && unit->target->lanes > 1)
        unit_fail(unit,
                  "error: kernel '%s' uses sub-groups, but computes with a type that has no vector "
                  "form. Set BELAY_SIMD=off to run it in sub-groups of one.\n",
                  unit->info->name);
    if (obstacle) {
        unit->has_sections = false;
        text_printf(&unit->remarks, "%s: scalar path, because %s\n", unit->info->name, obstacle);
        return;
    }
    unit->has_whole_vectors = whole_width != 0;
    if (!whole_width)
        packing_split(&unit->ir, unit->fn);
    unit->width = whole_width                  ? whole_width
                  : unit_has_fixed_lanes(unit) ? variant_sub_group_width(&unit->variant)
                                               : width_choose(unit, unit->fn);
    text_printf(&unit->remarks, "%s: vector path, %u work-items at a time along dimension %u%s\n",
                unit->info->name, unit->width, unit->lane_dim,
                whole_width ? ", with their vectors whole" : "");
}
