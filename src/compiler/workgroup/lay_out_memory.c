/* Gives each local object its place in the arena, and each private one its place in a vector's
 * block. The host aligns the arena for every object in it. Needs: regions. Changes no code. */
#include "compiler/workgroup/passes.h"

/* Objects of a power of two's size would otherwise all compete for the same sets of the cache. The
 * gap also keeps a pointer to the end of one from being taken for the next. */
static uint64_t place(uint64_t *end, uint64_t size_bytes, uint64_t alignment)
{
    uint64_t offset = ROUND_UP(*end, MAX(alignment, 64));
    *end = ROUND_UP(offset + size_bytes + 1, 64);
    return offset;
}

void pass_lay_out_memory(struct unit *unit)
{
    uint64_t block_alignment = ABI_OBJECT_ALIGNMENT;
    ARRAY_FOR_EACH(object, &unit->objects) {
        bool is_argument = unit_number(unit, object) <= unit->info->arg_count;
        bool is_waiting = object == &unit->objects.items[unit->waiting_object];
        if (!is_argument && !is_waiting && object->home != HOME_PROGRAM && !object->family &&
            !object->is_named_by_data && !LLVMGetFirstUse(object->handle))
            object->home = HOME_NONE;
        if (object->home == HOME_ARENA)
            object->offset = place(&unit->arena_bytes, object->size_bytes, object->alignment);
        if (object->home == HOME_PRIVATE) {
            block_alignment = MAX(block_alignment, object->alignment);
            object->offset =
                place(&unit->private_block_bytes,
                      (object->is_interleaved ? ROUND_UP(object->size_bytes, object->lane_bytes)
                                              : object->lane_bytes) *
                          unit->width,
                      object->alignment);
        }
    }
    unit->arena_bytes = ROUND_UP(unit->arena_bytes, block_alignment);
    unit->private_block_bytes = ROUND_UP(unit->private_block_bytes, block_alignment);
}
