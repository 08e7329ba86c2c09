/* Finds shapes optimistically: everything starts uniform, and branches, joins and values make each
 * other divergent until nothing changes. */
#include "compiler/analysis/shape.h"

#include "base/alloc.h"

static const struct shape varying = {.kind = SHAPE_VARYING};

struct shape shape_of(const struct shapes *shapes, LLVMValueRef value)
{
    int64_t number;
    if (!LLVMIsAInstruction(value))
        return (struct shape){
            .kind = SHAPE_UNIFORM,
            .zeros = ir_is_constant_int(value, &number) ? ir_trailing_zeros((uint64_t)number) : 0};
    const struct shape *known = map_get(&shapes->by_inst, value);
    return known ? *known : (struct shape){.kind = SHAPE_UNSET};
}

/* The most precise shape that covers both; the details of a guess are those of `now`. */
static struct shape meet(struct shape old, struct shape now)
{
    if (old.kind == SHAPE_UNSET || now.kind == SHAPE_UNSET)
        return old.kind == SHAPE_UNSET ? now : old;
    if (!shape_is_linear(old) || !shape_is_linear(now) || old.stride != now.stride)
        return varying;
    now.kind = MAX(old.kind, now.kind);
    now.zeros = MIN(old.zeros, now.zeros);
    return now;
}

static struct shape derive_phi(const struct shapes *shapes, LLVMValueRef phi, int block)
{
    struct shape shape = {.kind = SHAPE_UNSET};
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        shape = meet(shape, shape_of(shapes, LLVMGetIncomingValue(phi, i)));
    return shapes->flow[block].is_join || shape.kind == SHAPE_LIKELY ? varying : shape;
}

static bool update(struct shapes *shapes, LLVMValueRef inst, int block)
{
    struct shape *known = map_get(&shapes->by_inst, inst);
    if (!known) {
        known = alloc_zeroed(sizeof *known);
        map_put(&shapes->by_inst, inst, known);
    }
    struct shape old = *known;
    if (old.kind != SHAPE_VARYING)
        *known = meet(old, LLVMIsAPHINode(inst) ? derive_phi(shapes, inst, block)
                                                : shape_derive(shapes, inst));
    return known->kind != old.kind || known->zeros != old.zeros;
}

static bool update_branch(struct shapes *shapes, int block)
{
    const struct cfg_block *self = &shapes->cfg.blocks[block];
    if (shapes->flow[block].is_divergent || self->succs.count < 2 ||
        self->succs.items[0] == self->succs.items[1] ||
        shape_is_uniform(shapes, LLVMGetCondition(LLVMGetBasicBlockTerminator(self->ref))))
        return false;
    shapes->flow[block].is_divergent = true;
    return true;
}

struct shapes shapes_find(const struct unit *unit, LLVMValueRef fn, unsigned width,
                          unsigned lane_dim)
{
    struct shapes shapes = {
        .unit = unit, .width = width, .lane_dim = lane_dim, .cfg = cfg_build(fn)};
    struct cfg *cfg = &shapes.cfg;
    shapes.flow = alloc_array((size_t)cfg->count, sizeof *shapes.flow);
    for (bool is_flow_changed = true, is_changed = true; is_changed;) {
        if (is_flow_changed)
            flow_find(shapes.flow, cfg);
        is_changed = is_flow_changed = false;
        for (int i = 0; i < cfg->count; i++) {
            FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
                is_changed |= !LLVMIsATerminatorInst(inst) && update(&shapes, inst, i);
            is_flow_changed |= update_branch(&shapes, i);
        }
        is_changed |= is_flow_changed;
    }
    return shapes;
}

void shapes_free(struct shapes *shapes)
{
    for (int i = 0; i < shapes->cfg.count; i++)
        ARRAY_FREE(&shapes->flow[i].pending);
    map_free_with_values(&shapes->by_inst);
    free(shapes->flow);
    cfg_free(&shapes->cfg);
}
