/* Lays private arrays out across lanes, so that `a[i]` with the same `i` in each lane is one
 * contiguous vector. An array qualifies if its address is never taken and no access can straddle
 * two granules. Needs: a plan. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/simd/passes.h"

static uint64_t component_bytes(const struct unit *unit, const struct access *access)
{
    return ir_store_bytes(&unit->ir, ir_component_type(access->type, 0));
}

/* The size of the largest component that is accessed, or 0 if the object must stay whole. */
static uint64_t find_granule(const struct unit *unit, const struct object *object)
{
    uint64_t granule = 0;
    FOR_EACH_USE(use, object->handle) {
        struct access access;
        if (!access_read(LLVMGetUser(use), &access) || !(access.flags & ACCESS_ALIGNED))
            return 0;
        uint64_t bytes = component_bytes(unit, &access);
        if (access.alignment % bytes || ir_int_bits(ir_component_type(access.type, 0)) % 8)
            return 0;
        granule = MAX(granule, bytes);
    }
    return granule;
}

static void split_into_components(struct unit *unit, LLVMValueRef inst, const struct access *whole)
{
    struct ir *ir = &unit->ir;
    struct access part = *whole;
    part.type = LLVMGetElementType(whole->type);
    part.alignment = (unsigned)component_bytes(unit, whole);
    ir_before(ir, inst);
    LLVMValueRef result = LLVMConstNull(whole->type);
    for (unsigned i = 0; i < LLVMGetVectorSize(whole->type); i++) {
        part.offset = ir_binary_int(ir, LLVMAdd, whole->offset, (int64_t)i * part.alignment);
        part.value = whole->value ? ir_component(ir, whole->value, i) : NULL;
        LLVMValueRef loaded = access_build(unit, &part);
        if (!whole->value)
            result = ir_with_component(ir, result, i, loaded);
    }
    ir_replace(inst, result);
}

static void interleave(struct unit *unit, struct object *object)
{
    value_list accesses = {0};
    FOR_EACH_USE(use, object->handle)
        ARRAY_PUSH(&accesses, LLVMGetUser(use));
    ARRAY_FOR_EACH(inst, &accesses) {
        struct access access;
        access_read(*inst, &access);
        object->has_small_accesses |= component_bytes(unit, &access) < object->lane_bytes;
        if (ir_is_vector(access.type))
            split_into_components(unit, *inst, &access);
    }
    ARRAY_FREE(&accesses);
}

void pass_interleave(struct unit *unit)
{
    ARRAY_FOR_EACH(object, &unit->objects) {
        if (object->home != HOME_PRIVATE)
            continue;
        uint64_t granule = unit->width > 1 ? find_granule(unit, object) : 0;
        object->is_interleaved = granule != 0;
        /* A spare byte keeps a pointer to the end of one object from being taken for the next. */
        object->lane_bytes =
            granule ? granule : ROUND_UP(object->size_bytes + 1, MAX(object->alignment, 16));
        if (granule)
            interleave(unit, object);
    }
}
