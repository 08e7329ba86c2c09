#include "entry/preload/blocks.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

enum { LISTED_FREED = 1, LISTED_UNMAPPED = 2, LISTED_FLAGS = 3, GLIBC_CHUNK_IS_MAPPED = 2 };

/* A table lists blocks of at least its grain, so at most one live block starts in each. */
static const unsigned grain_bits[] = {SMALL_BITS, 20, LEAF_BITS};

struct listing {
    _Atomic uintptr_t start; /* with LISTED_ flags */
    _Atomic size_t size_bytes;
};

struct leaf {
    block_tag tags[1 << (LEAF_BITS - GRAIN_BITS)];
    struct listing tables[COUNT(grain_bits)][1 << (LEAF_BITS - SMALL_BITS)];
};

struct heap heap;
static _Atomic size_t largest_bytes[COUNT(grain_bits)];

/* By system call, to pass by the hooks on mmap() and those of any sanitizer. */
static void add_leaf(uintptr_t address)
{
    int callers_errno = errno;
    long leaf = syscall(SYS_mmap, NULL, sizeof(struct leaf), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    block_tag *none = NULL;
    if (leaf == -1) {
        heap.is_partly_unseen = true;
    } else {
        madvise((void *)leaf, sizeof(struct leaf), MADV_NOHUGEPAGE);
        madvise((void *)leaf, sizeof(struct leaf), MADV_DONTDUMP);
        if (!atomic_compare_exchange_strong(&heap.leaves[address >> LEAF_BITS], &none,
                                            (block_tag *)leaf))
            syscall(SYS_munmap, leaf, sizeof(struct leaf));
    }
    errno = callers_errno;
}

static struct listing *listing_at(uintptr_t address, unsigned table)
{
    struct leaf *leaf = (struct leaf *)PEEK(&heap.leaves[address >> LEAF_BITS]);
    return leaf ? &leaf->tables[table][(address & ((1 << LEAF_BITS) - 1)) >> grain_bits[table]]
                : NULL;
}

static uint32_t list_block(uintptr_t start, size_t size_bytes)
{
    unsigned table = 0;
    while (table + 1 < COUNT(grain_bits) && size_bytes >> grain_bits[table + 1])
        table++;
    struct listing *listing = listing_at(start, table);
    POKE(&listing->size_bytes, size_bytes);
    atomic_store_explicit(&listing->start, start, memory_order_release);
    for (size_t known = PEEK(&largest_bytes[table]); known < size_bytes;)
        if (atomic_compare_exchange_weak(&largest_bytes[table], &known, size_bytes))
            break;
    return TAG_LARGE | table;
}

void *blocks_add(void *block, size_t size_bytes, void *return_address)
{
    uintptr_t start = (uintptr_t)block;
    block_tag *tag = blocks_tag_at(start);
    if (!tag && start && !(start >> ADDRESS_BITS) && !(start % (1 << GRAIN_BITS))) {
        add_leaf(start);
        tag = blocks_tag_at(start);
    }
    if (tag && start)
        blocks_tag(block, tag,
                   size_bytes > TAG_SIZE ? list_block(start, size_bytes) : (uint32_t)size_bytes,
                   return_address);
    return block;
}

size_t blocks_size_of(uintptr_t start, uint32_t tag)
{
    return tag & TAG_LARGE ? PEEK(&listing_at(start, tag & TAG_SIZE)->size_bytes) : tag & TAG_SIZE;
}

void blocks_mark_freed(uintptr_t start, block_tag *tag, bool is_kept)
{
    uint32_t bits = PEEK(tag) & ~(uint32_t)(TAG_LIVE | TAG_WATCHED | TAG_QUARANTINE | TAG_KEPT);
    bool is_mapped = heap.is_glibc && ((size_t *)start)[-1] & GLIBC_CHUNK_IS_MAPPED;
    /* The address of a small block with a mapping to itself may be anything's next. */
    POKE(tag, is_mapped && !(bits & TAG_LARGE) ? 0 : bits | TAG_FREED | (is_kept ? TAG_KEPT : 0));
    if (bits & TAG_LARGE)
        POKE(&listing_at(start, bits & TAG_SIZE)->start,
             start | LISTED_FREED | (is_mapped ? LISTED_UNMAPPED : 0));
}

struct search {
    uintptr_t address;
    bool is_thorough, is_found;
    struct host_block *best;
};

/* Returns whether an earlier block of the same table could still be a better answer. */
static bool consider(struct search *search, uintptr_t start, size_t size_bytes, bool is_freed,
                     bool is_unmapped)
{
    /* With glibc the bytes just past a block are padding or a header, and no other's. */
    size_t owned_bytes =
        heap.is_glibc ? ROUND_UP(size_bytes + 1, 1 << GRAIN_BITS) : MAX(size_bytes, 1);
    struct host_block *best = search->best;
    bool is_better = !search->is_found || (!is_freed && best->is_freed) ||
                     (!is_freed && start + size_bytes > best->start + best->size_bytes);
    if (search->address - start < owned_bytes && is_better) {
        uint32_t tag = PEEK(blocks_tag_at(start));
        bool is_own_tag =
            !(tag & TAG_LARGE) == (size_bytes <= TAG_SIZE) && !(tag & TAG_LIVE) == is_freed;
        *best = (struct host_block){start, size_bytes,
                                    is_own_tag ? PEEK(&heap.sites[tag >> TAG_SITE_SHIFT]) : NULL,
                                    is_freed,
                                    !(is_own_tag && tag & TAG_KEPT) &&
                                        (is_unmapped || !heap.is_glibc || heap.is_partly_unseen)};
        search->is_found = true;
    }
    return is_freed || search->is_thorough || start > search->address;
}

static void search_small(struct search *search)
{
    uintptr_t start = search->address >> GRAIN_BITS << GRAIN_BITS;
    for (size_t steps = (1 << (SMALL_BITS - GRAIN_BITS)) + 1; steps--; start -= 1 << GRAIN_BITS) {
        const block_tag *place = blocks_tag_at(start);
        uint32_t tag = place ? PEEK(place) : 0;
        if (!tag || (tag & TAG_LARGE && tag & TAG_FREED))
            continue;
        if (!consider(search, start, blocks_size_of(start, tag), tag & TAG_FREED, false))
            return;
    }
}

static void search_table(struct search *search, unsigned table)
{
    uintptr_t last = search->address >> grain_bits[table];
    size_t reach = PEEK(&largest_bytes[table]);
    for (size_t back = 0; reach && back <= MIN(last, (reach >> grain_bits[table]) + 1); back++) {
        const struct listing *listing = listing_at((last - back) << grain_bits[table], table);
        uintptr_t start = listing ? atomic_load(&listing->start) : 0;
        if (start && !consider(search, start & ~(uintptr_t)LISTED_FLAGS, PEEK(&listing->size_bytes),
                               start & LISTED_FREED, start & LISTED_UNMAPPED))
            return;
    }
}

bool blocks_find(uintptr_t address, bool is_thorough, struct host_block *block)
{
    if (address >> ADDRESS_BITS)
        return false;
    struct search search = {address, is_thorough, false, block};
    search_small(&search);
    for (unsigned table = 0; table < COUNT(grain_bits); table++)
        if (is_thorough || !search.is_found || block->is_freed)
            search_table(&search, table);
    return search.is_found;
}
