/* Finds the arrays that a kernel chooses between at run time, as when it swaps two rows of a table.
 * If they are alike, an access through the chosen pointer has their size and layout whichever it
 * is, and only its base is looked up. Needs: an optimised kernel. Changes: sites only. */
#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

/* Handles that flow into each other. */
struct family {
    value_list handles;
    struct map members;
};

static void add(struct family *family, LLVMValueRef handle)
{
    if (map_add(&family->members, handle))
        ARRAY_PUSH(&family->handles, handle);
}

static bool is_alike(const struct object *one, const struct object *other)
{
    return other && one->home == other->home && one->size_bytes == other->size_bytes &&
           (one->home != HOME_PRIVATE || one->alignment == other->alignment);
}

/* False if the family has an unlike member, or does anything with a handle but make accesses. */
static bool gather(const struct unit *unit, const struct object *first, struct family *family)
{
    bool is_sound = true;
    add(family, first->handle);
    for (size_t i = 0; i < family->handles.count; i++) {
        LLVMValueRef handle = family->handles.items[i];
        for (unsigned k = LLVMIsASelectInst(handle) != NULL;
             ir_is_choice(handle) && k < ir_operand_count(handle); k++) {
            LLVMValueRef option = LLVMGetOperand(handle, k);
            is_sound &= ir_is_choice(option) || is_alike(first, unit_object(unit, option));
            add(family, option);
        }
        FOR_EACH_USE(use, handle)
            if (ir_is_choice(LLVMGetUser(use)))
                add(family, LLVMGetUser(use));
            else
                is_sound &=
                    op_is_access(op_of(LLVMGetUser(use))) || op_of(LLVMGetUser(use)) == OP_WATCH;
    }
    return is_sound;
}

static void mark(struct unit *unit, LLVMValueRef handle, unsigned family)
{
    if (!ir_is_choice(handle)) {
        unit_object(unit, handle)->family = family;
        return;
    }
    FOR_EACH_USE(use, handle)
        if (op_is_access(op_of(LLVMGetUser(use))))
            access_set_family(unit, LLVMGetUser(use), family);
}

void pass_group_alike_arrays(struct unit *unit)
{
    struct family family = {0};
    ARRAY_FOR_EACH(object, &unit->objects) {
        if (!object_is_in_arena(object) || map_get(&family.members, object->handle))
            continue;
        family.handles.count = 0;
        if (gather(unit, object, &family) && family.handles.count > 1)
            ARRAY_FOR_EACH(handle, &family.handles)
                mark(unit, *handle, unit_number(unit, object));
    }
    ARRAY_FREE(&family.handles);
    map_free(&family.members);
}
