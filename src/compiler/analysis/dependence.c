#include "compiler/analysis/dependence.h"

bool dependence_may_share_object(const struct unit *unit, const struct access *one,
                                 const struct access *other)
{
    const struct object *first = access_object(unit, one), *second = access_object(unit, other);
    if (!first || !second || first == second)
        return true;
    if (!unit_object(unit, one->handle) || !unit_object(unit, other->handle))
        return first->family == second->family;
    /* Objects that overlap no other have a global of their own for a handle. */
    return !LLVMIsAGlobalVariable(one->handle) && !LLVMIsAGlobalVariable(other->handle);
}

bool dependence_may_change(const struct unit *unit, LLVMValueRef inst, LLVMValueRef reader)
{
    struct access access, read;
    if (!access_read(inst, &access))
        return op_of(inst) == OP_BARRIER || op_of(inst) == OP_LANE_BARRIER ||
               LLVMIsAFenceInst(inst);
    if (access.op != OP_STORE)
        return access.op != OP_LOAD;
    return !reader || !access_read(reader, &read) ||
           dependence_may_share_object(unit, &access, &read);
}

value_list dependence_list_writes(const struct unit *unit, const struct cfg *cfg, int header)
{
    value_list writes = {0};
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (dependence_may_change(unit, inst, NULL))
            ARRAY_PUSH(&writes, inst);
    return writes;
}

bool dependence_is_same_place(const struct access *one, const struct access *other)
{
    return one->handle == other->handle && one->offset == other->offset &&
           one->type == other->type && one->alignment == other->alignment;
}

bool footprint_read(const struct unit *unit, LLVMValueRef inst, struct footprint *footprint)
{
    *footprint = (struct footprint){0};
    if (!access_read(inst, &footprint->access))
        return false;
    footprint->offset = linear_decompose(footprint->access.offset);
    footprint->bytes = (int64_t)ir_store_bytes(&unit->ir, footprint->access.type);
    return true;
}

bool footprint_find_distance(const struct footprint *from, const struct footprint *to,
                             int64_t *bytes)
{
    *bytes = (int64_t)(to->offset.constant - from->offset.constant);
    return from->access.handle == to->access.handle &&
           linear_has_same_terms(&from->offset, &to->offset);
}

bool footprint_may_overlap(const struct unit *unit, const struct footprint *one,
                           const struct footprint *other)
{
    int64_t distance;
    return footprint_find_distance(one, other, &distance)
               ? distance < one->bytes && distance > -other->bytes
               : dependence_may_share_object(unit, &one->access, &other->access);
}
