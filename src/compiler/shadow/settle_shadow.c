/* Drops the watches and suspicions that the optimiser has shown to be idle, and notes what the host
 * must know of the rest: a number for each watch, how finely each object is accessed, and each
 * barrier's fence flags. Needs: an optimised kernel. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/shadow/passes.h"

static bool is_image(const struct unit *unit, const struct object *object)
{
    const struct arg_info *arg = unit_argument(unit, object);
    return arg && arg->arg_class == ARG_IMAGE;
}

/* The largest power of two of which a well-aligned access's offset and size are both multiples.
 * Pixels promise no alignment only because their image may start anywhere. */
static uint64_t granule_of(const struct abi_site *site, bool is_pixel)
{
    uint64_t bytes = site->component_bytes * site->component_count;
    uint64_t both = is_pixel ? bytes : bytes | site->alignment;
    return both & -both;
}

static bool is_shared(const struct object *object)
{
    return object->space != SPACE_PRIVATE && object->home != HOME_CONSTANT && !object->is_trusted &&
           !object->is_shadow;
}

static void refine(struct object *object, uint64_t granule_bytes)
{
    if (is_shared(object) && (!object->granule_bytes || granule_bytes < object->granule_bytes))
        object->granule_bytes = granule_bytes;
}

/* Refines each object that a handle may stand for. Object 0 stands for what the kernel reaches only
 * through pointers in memory. */
static void refine_behind(struct unit *unit, LLVMValueRef handle, uint64_t granule_bytes)
{
    OWNED value_list options = ir_list_options(handle);
    ARRAY_FOR_EACH(option, &options) {
        struct object *known = unit_object(unit, *option);
        if (known)
            refine(known, granule_bytes);
        else
            ARRAY_FOR_EACH(object, &unit->objects)
                refine(object, granule_bytes);
    }
}

static void settle_watch(struct unit *unit, LLVMValueRef watch, uint64_t *count)
{
    LLVMValueRef handle = LLVMGetOperand(watch, WATCH_HANDLE);
    const struct object *object = unit_object(unit, handle);
    if ((object && !is_shared(object)) ||
        LLVMGetOperand(watch, WATCH_IS_EXCUSED) == ir_int(unit->ir.i1, 1)) {
        LLVMInstructionEraseFromParent(watch);
        return;
    }
    struct abi_site *site = &unit->sites.items[op_constant(watch, WATCH_SITE)];
    refine_behind(unit, handle, granule_of(site, is_image(unit, object)));
    if (!site->watch_number)
        site->watch_number = ++*count;
}

/* Whether it could keep a loop waiting for another work-group, or for a pointer that a replay has
 * made stale. The host must be able to stop a replay of such a kernel. */
static bool may_wait(const struct unit *unit, LLVMValueRef inst)
{
    struct access access;
    if (!access_read(inst, &access) || access.op == OP_LOAD || !LLVMGetFirstUse(inst))
        return op_of(inst) == OP_FIND;
    const struct object *object = unit_object(unit, access.handle);
    return !object || object->space == SPACE_GLOBAL;
}

void pass_settle_shadow(struct unit *unit)
{
    uint64_t watch_count = 0;
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        int64_t flags;
        if (unit_has(unit, VARIANT_RACES) && may_wait(unit, inst))
            unit->variant.flags |= VARIANT_POLLS;
        if (op == OP_WATCH)
            settle_watch(unit, inst, &watch_count);
        else if (op == OP_SUSPECT && LLVMIsNull(LLVMGetOperand(inst, SUSPECT_TAINT)))
            LLVMInstructionEraseFromParent(inst);
        else if (op == OP_BARRIER)
            unit->sites.items[op_constant(inst, 0)].detail |=
                ir_is_constant_int(LLVMGetOperand(inst, 1), &flags) ? (uint64_t)flags & FENCE_ALL
                                                                    : FENCE_ALL;
    }
}
