/* Finds the heap block or the mapping that a pointer belongs to. The hooks' records may be stale or
 * partial, so a thorough answer is confirmed with the allocator and the kernel. */
#include <dlfcn.h>

#include "base/loaded.h"
#include "guard/host/pins.h"
#include "guard/host/region.h"
#include "guard/objects/record.h"
#include "guard/objects/svm.h"
#include "guard/probe.h"

enum { CHUNK_HEADER_BYTES = 16 };

static void *(*find_poison)(void *start, size_t size_bytes);

struct intervals region_drivers_memory;

bool region_is_drivers_memory(uintptr_t address)
{
    return intervals_find(&region_drivers_memory, address, address + 1, NULL);
}

void region_prepare(void)
{
    find_poison = (void *(*)(void *, size_t))dlsym(RTLD_DEFAULT, "__asan_region_is_poisoned");
}

uintptr_t region_find_poison(uintptr_t start, size_t size_bytes)
{
    return find_poison ? (uintptr_t)find_poison((void *)start, size_bytes) : 0;
}

static bool is_still_free(const struct host_block *block, uintptr_t address)
{
    if (!probe_accessible_bytes(address, 1, false))
        return !probe_may_open(address, 1);
    return region_find_poison(address, 1) || guard.hooks->confirm_freed(block, address);
}

static enum block_proof confirm_size(const struct host_block *block, size_t *usable_bytes)
{
    *usable_bytes = block->size_bytes;
    /* AddressSanitizer gives an empty block one byte. */
    if (find_poison)
        return region_find_poison(block->start + MAX(block->size_bytes, 1), 1) ? BLOCK_EXACT
                                                                               : BLOCK_STALE;
    return probe_accessible_bytes(block->start, 1, false)
               ? guard.hooks->confirm_size(block, usable_bytes)
               : BLOCK_STALE;
}

static bool find_block(uintptr_t address, bool is_thorough, struct region *region)
{
    struct host_block block;
    if (!guard.hooks->find_block(address, is_thorough, &block) ||
        (block.is_freed && is_thorough && !is_still_free(&block, address)))
        return false;
    *region = (struct region){.type = REGION_HEAP,
                              .start = block.start,
                              .end = block.start + block.size_bytes,
                              .is_readable = !is_thorough,
                              .is_writable = !is_thorough,
                              .allocated_from = block.allocated_from};
    region->is_gone = block.is_freed || pins_find_claimed(address, &region->released);
    if (region->is_gone || !is_thorough)
        return true;
    size_t usable_bytes;
    enum block_proof proof = confirm_size(&block, &usable_bytes);
    if (proof != BLOCK_EXACT)
        region->possible_end = block.start + usable_bytes;
    region->may_have_grown = proof == BLOCK_MAY_HAVE_GROWN;
    region->is_belays_own = loaded_file_at(block.allocated_from) == loaded_file_at(&guard) &&
                            !region_is_drivers_memory(address);
    return proof != BLOCK_STALE;
}

/* A pool may join mappings that lie side by side. So the end of one is a bound only if what follows
 * is certainly another's, and a likely one if another library mapped it. */
static void judge_neighbour(struct region *mapping)
{
    struct region block;
    struct host_block next;
    const void *own = loaded_file_at(&guard), *maker = loaded_file_at(mapping->allocated_from);
    bool has_next = guard.hooks->find_mapping(mapping->end, &next);
    const void *next_maker = has_next ? loaded_file_at(next.allocated_from) : NULL;
    if (maker == own || next_maker == own || loaded_file_at((void *)mapping->end) ||
        (find_block(mapping->end + CHUNK_HEADER_BYTES, true, &block) && !block.is_gone))
        return;
    mapping->possible_end = UINTPTR_MAX;
    mapping->may_be_joined = !maker || !next_maker || maker == next_maker;
}

static bool find_mapping(uintptr_t address, bool is_thorough, struct region *region)
{
    struct host_block mapping;
    if (!guard.hooks->find_mapping(address, &mapping))
        return false;
    *region = (struct region){.type = REGION_MAPPING,
                              .start = mapping.start,
                              .end = mapping.start + mapping.size_bytes,
                              .allocated_from = mapping.allocated_from};
    if (is_thorough)
        judge_neighbour(region);
    return true;
}

bool region_find_allocated(uintptr_t address, bool is_thorough, struct region *region)
{
    if (!guard.hooks)
        return false;
    if (guard.hooks->is_unmapping_deferred(address)) {
        *region = (struct region){
            .type = REGION_UNMAPPED, .start = address, .end = UINTPTR_MAX, .is_gone = true};
        pins_find_claimed(address, &region->released);
        return true;
    }
    if (!guard.is_heap_tracked)
        return false;
    bool is_block = find_block(address, is_thorough, region);
    return (is_block && !region->is_gone) || find_mapping(address, is_thorough, region) || is_block;
}

bool region_find_svm(uintptr_t address, struct region *region)
{
    const struct guarded_svm *block = svm_find(address);
    /* A context takes its allocations with it when it goes, and the address may be anyone's. */
    if (block && block->owner && block->owner->is_dead)
        return false;
    if (block)
        *region = (struct region){.type = REGION_SVM,
                                  .start = block->start,
                                  .end = block->start + block->size_bytes,
                                  .is_readable = true,
                                  .is_writable = true,
                                  .created = block->created};
    return block;
}
