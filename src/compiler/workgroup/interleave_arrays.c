/* Lays private arrays out across lanes, so that `a[i]` with the same `i` in each lane is one
 * contiguous vector. An array qualifies if its address is never taken and no access can straddle
 * two granules. Needs: a plan. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/ir/ops.h"
#include "compiler/workgroup/passes.h"

/* Of a component, or of the whole vector where those are not split. */
static uint64_t piece_bytes(const struct unit *unit, const struct access *access)
{
    uint64_t count = unit->has_whole_vectors ? ir_component_count(access->type) : 1;
    return (count + (count == 3)) * ir_store_bytes(&unit->ir, ir_component_type(access->type, 0));
}

/* The size of the largest piece that is accessed, or 0 if the object must stay whole. */
static uint64_t find_granule(const struct unit *unit, const struct object *object,
                             const value_list *accesses)
{
    if (!object->family && !handle_is_only_accessed(object->handle))
        return 0;
    uint64_t granule = 0;
    ARRAY_FOR_EACH(inst, accesses) {
        struct access access;
        access_read(*inst, &access);
        uint64_t bytes = piece_bytes(unit, &access);
        if (!(access.flags & ACCESS_ALIGNED) || access.alignment % bytes ||
            ir_int_bits(ir_component_type(access.type, 0)) % 8)
            return 0;
        granule = MAX(granule, bytes);
    }
    return granule;
}

static void split_into_components(struct unit *unit, LLVMValueRef inst, const struct access *whole)
{
    struct ir *ir = &unit->ir;
    ir_before(ir, inst);
    LLVMValueRef result = LLVMConstNull(whole->type);
    for (unsigned i = 0; i < LLVMGetVectorSize(whole->type); i++) {
        struct access part = access_component(ir, whole, i);
        LLVMValueRef loaded = access_build(unit, &part);
        if (!whole->value)
            result = ir_with_component(ir, result, i, loaded);
    }
    ir_replace(inst, result);
}

static void lay_out(struct unit *unit, struct object *object, const value_list *accesses)
{
    uint64_t granule =
        unit->width > 1 && !object->is_roamed ? find_granule(unit, object, accesses) : 0;
    object->is_interleaved = granule != 0;
    /* A spare byte keeps a pointer to the end of one object from being taken for the next. */
    object->lane_bytes =
        granule ? granule : ROUND_UP(object->size_bytes + 1, MAX(object->alignment, 16));
    for (size_t i = 0; granule && i < accesses->count; i++) {
        struct access access;
        access_read(accesses->items[i], &access);
        object->has_small_accesses |= piece_bytes(unit, &access) < granule;
        if (ir_is_vector(access.type) && !unit->has_whole_vectors)
            split_into_components(unit, accesses->items[i], &access);
    }
}

void pass_interleave_arrays(struct unit *unit)
{
    struct object *objects = unit->objects.items;
    OWNED value_list *accesses = alloc_array(unit->objects.count, sizeof *accesses);
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        const struct object *object =
            access_read(inst, &access) ? access_object(unit, &access) : NULL;
        if (object && object->home == HOME_PRIVATE)
            ARRAY_PUSH(&accesses[object->family ? object->family : object - objects], inst);
    }
    ARRAY_FOR_EACH(object, &unit->objects) {
        if (object->home != HOME_PRIVATE)
            continue;
        const struct object *first = object->family ? &objects[object->family] : object;
        if (first == object)
            lay_out(unit, object, &accesses[object - objects]);
        object->is_interleaved = first->is_interleaved;
        object->lane_bytes = first->lane_bytes;
        object->has_small_accesses = first->has_small_accesses;
        ARRAY_FREE(&accesses[object - objects]);
    }
}
