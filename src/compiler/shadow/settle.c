/* Drops the watches and suspicions that the optimiser has shown to be idle, and notes what the host
 * must know of the rest: how finely each object is accessed, and each barrier's fence flags. Needs:
 * an optimised kernel. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/shadow/passes.h"

/* The largest power of two of which a well-aligned access's offset and size are both multiples. */
static uint64_t granule_of(const struct abi_site *site)
{
    uint64_t bytes = site->component_bytes * site->component_count;
    uint64_t both = bytes | MAX(site->alignment, site->component_bytes);
    return both & -both;
}

static void refine(struct object *object, uint64_t granule_bytes)
{
    object->granule_bytes =
        object->granule_bytes ? MIN(object->granule_bytes, granule_bytes) : granule_bytes;
}

static bool is_shared(const struct object *object)
{
    return object->space != SPACE_PRIVATE && object->home != HOME_CONSTANT && !object->is_trusted &&
           !object->is_twin;
}

/* Refines each object that a handle may stand for. Object 0 stands for what the kernel reaches only
 * through pointers in memory. */
static void refine_behind(struct unit *unit, LLVMValueRef handle, uint64_t granule_bytes,
                          struct map *seen)
{
    struct object *known = unit_object(unit, handle);
    if (map_get(seen, handle))
        return;
    map_put(seen, handle, handle);
    if (known) {
        if (is_shared(known))
            refine(known, granule_bytes);
    } else if (LLVMIsAPHINode(handle) || LLVMIsASelectInst(handle)) {
        for (unsigned i = LLVMIsASelectInst(handle) != NULL; i < ir_operand_count(handle); i++)
            refine_behind(unit, LLVMGetOperand(handle, i), granule_bytes, seen);
    } else {
        ARRAY_FOR_EACH(object, &unit->objects)
            if (is_shared(object))
                refine(object, granule_bytes);
    }
}

static void settle_watch(struct unit *unit, LLVMValueRef watch)
{
    LLVMValueRef handle = LLVMGetOperand(watch, 0);
    const struct object *object = unit_object(unit, handle);
    struct map seen = {0};
    refine_behind(unit, handle, granule_of(&unit->sites.items[op_constant(watch, 2)]), &seen);
    map_free(&seen);
    if (object && !is_shared(object))
        LLVMInstructionEraseFromParent(watch);
}

void pass_settle_shadow(struct unit *unit)
{
    if (!unit_has(unit, VARIANT_RACES | VARIANT_UNINITIALIZED))
        return;
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        int64_t flags;
        if (op == OP_WATCH)
            settle_watch(unit, inst);
        else if (op == OP_SUSPECT && LLVMIsNull(LLVMGetOperand(inst, 2)))
            LLVMInstructionEraseFromParent(inst);
        else if (op == OP_BARRIER)
            unit->sites.items[op_constant(inst, 0)].detail |=
                ir_is_constant_int(LLVMGetOperand(inst, 1), &flags) ? (uint64_t)flags & FENCE_ALL
                                                                    : FENCE_ALL;
    }
}
