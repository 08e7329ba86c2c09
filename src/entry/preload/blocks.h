/* Where the heap's blocks are, whichever allocator made them.
 *
 * Each 32 bytes of address space have a tag of 2 bytes, set where a block starts. The tag gives a
 * small block's size, so a pointer into it is found by a short search backwards. Larger blocks are
 * listed in coarser tables. A tag belongs to whoever owns the block, so nothing here takes a lock.
 *
 *   Block                 Its tag's value                  The next tag
 *   under 64 bytes        its origin, which has its size   (may be another block's)
 *   under 4 KiB           TAG_LONG and its size            its origin
 *   larger                TAG_LONG and its table           its origin
 */
#ifndef BELAY_ENTRY_PRELOAD_BLOCKS_H
#define BELAY_ENTRY_PRELOAD_BLOCKS_H

#include <stdatomic.h>

#include "guard/hooks.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)

enum {
    ALIGNMENT_BITS = 4,
    GRAIN_BITS = 5,
    SHORT_BITS = 6,
    SMALL_BITS = 12,
    LEAF_BITS = 27,
    ADDRESS_BITS = 47,

    TAG_VALUE = (1 << SMALL_BITS) - 1,
    TAG_LONG = 1 << 12,
    TAG_LIVE = 1 << 13,
    TAG_FREED = 1 << 14,
    TAG_WATCHED = TAG_LIVE | TAG_FREED, /* live, and its release is no simple matter */
    TAG_STATE = TAG_WATCHED,
    TAG_ODD_SHIFT = 15, /* set if the block starts in the second half of its 32 bytes */
};

typedef _Atomic uint16_t block_tag;

extern struct heap {
    bool is_glibc;
    /* Some code can reach the C library's allocator directly, and resize a block unseen. */
    atomic_bool is_partly_unseen;
    /* For short blocks and for long ones: a return address, and below it a short block's size. */
    _Atomic uintptr_t origins[2][TAG_VALUE + 1];
    block_tag *_Atomic leaves[1 << (ADDRESS_BITS - LEAF_BITS)];
} heap __attribute__((visibility("hidden")));

#define PEEK(place) atomic_load_explicit(place, memory_order_relaxed)
#define POKE(place, value) atomic_store_explicit(place, value, memory_order_relaxed)

/* The tag of a block that starts at `start`; NULL if none near it has one. */
static inline block_tag *blocks_tag_at(uintptr_t start)
{
    if (start & ~((UINT64_C(1) << ADDRESS_BITS) - (1 << ALIGNMENT_BITS)))
        return NULL;
    block_tag *leaf = PEEK(&heap.leaves[start >> LEAF_BITS]);
    return leaf ? leaf + ((start & ((1 << LEAF_BITS) - 1)) >> GRAIN_BITS) : NULL;
}

static inline uint16_t blocks_odd_bit(uintptr_t start)
{
    return (uint16_t)(start << (TAG_ODD_SHIFT - ALIGNMENT_BITS));
}

/* What `tag`, which may be NULL, says of a block at `start`; 0 if it is not about one. */
static inline uint16_t blocks_read_tag(const block_tag *tag, uintptr_t start)
{
    uint16_t bits = tag ? PEEK(tag) : 0;
    return (bits ^ blocks_odd_bit(start)) >> TAG_ODD_SHIFT || !(bits & TAG_STATE) ? 0 : bits;
}

static inline bool blocks_is_listed(uint16_t bits)
{
    return (bits & (TAG_LONG | TAG_VALUE)) >> SHORT_BITS == TAG_LONG >> SHORT_BITS;
}

/* The first origin that hashes to a slot keeps it. The first slots stand for sizes alone. */
uint16_t blocks_claim_origin(_Atomic uintptr_t *origins, uint16_t slot, uintptr_t origin);

static inline uint16_t blocks_origin_of(bool is_long, void *return_address, size_t size_bytes)
{
    uintptr_t origin = (uintptr_t)return_address << SHORT_BITS | size_bytes;
    uint16_t slot = (uint16_t)((uint32_t)origin * 0x9e3779b1U >> (32 - SMALL_BITS));
    return LIKELY(PEEK(&heap.origins[is_long][slot]) == origin)
               ? slot
               : blocks_claim_origin(heap.origins[is_long], slot, origin);
}

/* Makes the tag of a block of under 4 KiB live. */
static inline void blocks_tag_small(block_tag *tag, uintptr_t start, size_t size_bytes,
                                    void *return_address)
{
    uint16_t bits = blocks_odd_bit(start) | TAG_LIVE;
    if (size_bytes >> SHORT_BITS) {
        POKE(tag + 1, blocks_origin_of(true, return_address, 0));
        POKE(tag, (uint16_t)(bits | TAG_LONG | size_bytes));
    } else {
        POKE(tag, bits | blocks_origin_of(false, return_address, size_bytes));
    }
}

/* Returns `block`, which may be NULL. */
void *blocks_add(void *block, size_t size_bytes, void *return_address);
/* These are for a block whose tag is live. */
size_t blocks_size_of(uintptr_t start, uint16_t bits);
void blocks_widen(uintptr_t start, block_tag *tag, size_t size_bytes);
void blocks_mark_freed(uintptr_t start, block_tag *tag);

bool blocks_find(uintptr_t address, bool is_thorough, struct host_block *block);
/* Drops the record of a freed block. */
void blocks_forget(const struct host_block *block);

#endif
