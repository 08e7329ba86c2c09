/* Finds out whether a kernel goes down the columns of an array, as one that transposes does: the
 * lanes of an access lie far apart, but work-items in another dimension are neighbours. Run in long
 * rows, it would lose each cache line before the next row came for it, so it is run in tiles.
 * Needs: the lanes' dimension. Keeps: all the IR. */
#include "compiler/analysis/shape.h"
#include "compiler/ir/ops.h"
#include "compiler/target/target.h"
#include "compiler/workgroup/passes.h"

static uint64_t stride_bytes_of(const struct shapes *shapes, const struct access *access)
{
    struct shape offset = shape_of(shapes, access->offset);
    return shape_is_linear(offset) ? (uint64_t)llabs(offset.stride) : UINT64_MAX;
}

static bool has_neighbours_along(const struct unit *unit, const value_list *accesses, unsigned dim)
{
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, unit->width, dim);
    bool has_any = false;
    ARRAY_FOR_EACH(inst, accesses) {
        struct access access;
        access_read(*inst, &access);
        uint64_t stride_bytes = stride_bytes_of(&shapes, &access);
        has_any |= stride_bytes && stride_bytes < unit->target->line_bytes;
    }
    return has_any;
}

void pass_find_columns(struct unit *unit)
{
    unsigned next_dim = unit->lane_dim == 0; /* the next loop around that over the lanes */
    if (!unit_is_regrouped(unit) || unit->has_loops || unit_max_extent(unit, next_dim) == 1)
        return;
    OWNED value_list scattered = {0};
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, unit->width, unit->lane_dim);
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        if (access_read(inst, &access) &&
            stride_bytes_of(&shapes, &access) > unit->target->line_bytes)
            ARRAY_PUSH(&scattered, inst);
    }
    unit->has_columns = scattered.count && has_neighbours_along(unit, &scattered, next_dim);
}
