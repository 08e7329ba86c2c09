/* Where the heap's blocks are, whichever allocator made them.
 *
 * Each 16 bytes of address space have a tag, set where a block starts. A small block's tag holds
 * its size, so a pointer into it is found by a short search backwards. Larger blocks are also
 * listed in coarser tables. A tag belongs to whoever owns the block, so nothing here takes a lock.
 */
#ifndef BELAY_ENTRY_PRELOAD_BLOCKS_H
#define BELAY_ENTRY_PRELOAD_BLOCKS_H

#include <stdatomic.h>

#include "guard/hooks.h"

enum {
    GRAIN_BITS = 4,
    SMALL_BITS = 12,
    LEAF_BITS = 27,
    ADDRESS_BITS = 47,
    SITE_BITS = 14,

    TAG_SIZE = (1 << SMALL_BITS) - 1, /* of a large block: which table lists it */
    TAG_LIVE = 1 << 12,
    TAG_FREED = 1 << 13,
    TAG_KEPT = 1 << 14, /* freed, and not yet given back to the allocator */
    TAG_LARGE = 1 << 15,
    TAG_WATCHED = 1 << 16,
    TAG_QUARANTINE = 1 << 17,
    TAG_SITE_SHIFT = 32 - SITE_BITS,
    TAG_FLAGS = (1 << TAG_SITE_SHIFT) - 1 - TAG_SIZE,
};

typedef _Atomic uint32_t block_tag;

extern struct heap {
    bool is_glibc;
    /* A library was bound to the C library's allocator directly, so some blocks have no tag. */
    atomic_bool is_partly_unseen;
    void *_Atomic sites[1 << SITE_BITS];
    block_tag *_Atomic leaves[1 << (ADDRESS_BITS - LEAF_BITS)];
} heap __attribute__((visibility("hidden")));

#define PEEK(place) atomic_load_explicit(place, memory_order_relaxed)
#define POKE(place, value) atomic_store_explicit(place, value, memory_order_relaxed)

static inline block_tag *blocks_tag_in(block_tag *leaf, uintptr_t start)
{
    return leaf + ((start & ((1 << LEAF_BITS) - 1)) >> GRAIN_BITS);
}

/* The tag of a block that starts at `start`; NULL if none near it has one. */
static inline block_tag *blocks_tag_at(uintptr_t start)
{
    if (start & ~((UINT64_C(1) << ADDRESS_BITS) - (1 << GRAIN_BITS)))
        return NULL;
    block_tag *leaf = PEEK(&heap.leaves[start >> LEAF_BITS]);
    return leaf ? blocks_tag_in(leaf, start) : NULL;
}

/* Makes a tag live, and returns `block`. The first return address that hashes to a site's slot
 * keeps it, and slot 0 stands for the others. */
static inline void *blocks_tag(void *block, block_tag *tag, uint32_t size_bits,
                               void *return_address)
{
    uint32_t slot = (uint32_t)(uintptr_t)return_address * 0x9e3779b1U >> TAG_SITE_SHIFT;
    void *known = PEEK(&heap.sites[slot]);
    if (__builtin_expect(known != return_address, 0)) {
        if (known || !slot)
            slot = 0;
        else
            POKE(&heap.sites[slot], return_address);
    }
    POKE(tag, size_bits | TAG_LIVE | slot << TAG_SITE_SHIFT);
    return block;
}

/* Returns `block`, which may be NULL. */
void *blocks_add(void *block, size_t size_bytes, void *return_address);
/* For a block whose tag is live. */
size_t blocks_size_of(uintptr_t start, uint32_t tag);
void blocks_mark_freed(uintptr_t start, block_tag *tag, bool is_kept);

bool blocks_find(uintptr_t address, bool is_thorough, struct host_block *block);

#endif
