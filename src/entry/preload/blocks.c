#include "entry/preload/blocks.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/macros.h"

enum { LISTED_FREED = 1, SHORT_SIZE = (1 << SHORT_BITS) - 1 };

/* A table lists blocks of at least its grain, so at most one live block starts in each. */
static const unsigned grain_bits[] = {SMALL_BITS, 20, LEAF_BITS};

struct listing {
    _Atomic uintptr_t start; /* with LISTED_FREED */
    _Atomic size_t size_bytes;
};

struct leaf {
    block_tag tags[(1 << (LEAF_BITS - GRAIN_BITS)) + 1]; /* the last block may have two */
    struct listing tables[COUNT(grain_bits)][1 << (LEAF_BITS - SMALL_BITS)];
};

struct heap heap;
static _Atomic size_t largest_bytes[COUNT(grain_bits)];

/* By system call, to pass by the hooks on mmap() and those of any sanitizer. */
static void add_leaf(uintptr_t address)
{
    ERRNO_KEEP_IN_SCOPE();
    long leaf = syscall(SYS_mmap, NULL, sizeof(struct leaf), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    block_tag *none = NULL;
    if (leaf != -1) {
        madvise((void *)leaf, sizeof(struct leaf), MADV_NOHUGEPAGE);
        madvise((void *)leaf, sizeof(struct leaf), MADV_DONTDUMP);
        if (!atomic_compare_exchange_strong(&heap.leaves[address >> LEAF_BITS], &none,
                                            (block_tag *)leaf))
            syscall(SYS_munmap, leaf, sizeof(struct leaf));
    }
}

static struct listing *listing_at(uintptr_t address, unsigned table)
{
    struct leaf *leaf = (struct leaf *)PEEK(&heap.leaves[address >> LEAF_BITS]);
    return leaf ? &leaf->tables[table][(address & ((1 << LEAF_BITS) - 1)) >> grain_bits[table]]
                : NULL;
}

static unsigned table_for(size_t size_bytes)
{
    unsigned table = 0;
    while (table + 1 < COUNT(grain_bits) && size_bytes >> grain_bits[table + 1])
        table++;
    return table;
}

static void list_block(block_tag *tag, uintptr_t start, size_t size_bytes, void *return_address)
{
    unsigned table = table_for(size_bytes);
    struct listing *listing = listing_at(start, table);
    POKE(&listing->size_bytes, size_bytes);
    atomic_store_explicit(&listing->start, start, memory_order_release);
    for (size_t known = PEEK(&largest_bytes[table]); known < size_bytes;)
        if (atomic_compare_exchange_weak(&largest_bytes[table], &known, size_bytes))
            break;
    POKE(tag + 1, blocks_origin_of(true, return_address, 0));
    POKE(tag, (uint16_t)(blocks_odd_bit(start) | TAG_LIVE | TAG_LONG | table));
}

uint16_t blocks_claim_origin(_Atomic uintptr_t *origins, uint16_t slot, uintptr_t origin)
{
    /* A second choice of slot keeps most origins until the table is nearly full. */
    for (int tries = 0; tries < 2 && slot > SHORT_SIZE; tries++, slot ^= 1) {
        uintptr_t known = PEEK(&origins[slot]);
        if ((!known && atomic_compare_exchange_strong(&origins[slot], &known, origin)) ||
            known == origin)
            return slot;
    }
    return origin & SHORT_SIZE;
}

void *blocks_add(void *block, size_t size_bytes, void *return_address)
{
    uintptr_t start = (uintptr_t)block;
    /* Another allocator may put two tiny blocks within one tag's 32 bytes. The second gets it. */
    if (!start || (!heap.is_glibc && size_bytes <= 1 << ALIGNMENT_BITS && !blocks_odd_bit(start)))
        return block;
    block_tag *tag = blocks_tag_at(start);
    if (!tag && !(start >> ADDRESS_BITS) && !(start % (1 << ALIGNMENT_BITS))) {
        add_leaf(start);
        tag = blocks_tag_at(start);
    }
    if (tag && size_bytes > TAG_VALUE)
        list_block(tag, start, size_bytes, return_address);
    else if (tag)
        blocks_tag_small(tag, start, size_bytes, return_address);
    return block;
}

size_t blocks_size_of(uintptr_t start, uint16_t bits)
{
    unsigned value = bits & TAG_VALUE;
    if (blocks_is_listed(bits))
        return PEEK(&listing_at(start, value)->size_bytes);
    return bits & TAG_LONG || value <= SHORT_SIZE ? value
                                                  : PEEK(&heap.origins[0][value]) & SHORT_SIZE;
}

static void *allocated_from(const block_tag *tag, uint16_t bits)
{
    bool is_long = bits & TAG_LONG;
    unsigned slot = is_long ? PEEK(tag + 1) : bits & TAG_VALUE;
    return slot > TAG_VALUE ? NULL : (void *)(PEEK(&heap.origins[is_long][slot]) >> SHORT_BITS);
}

void blocks_widen(uintptr_t start, block_tag *tag, size_t size_bytes)
{
    uint16_t bits = PEEK(tag);
    if (size_bytes <= blocks_size_of(start, bits))
        return;
    blocks_add((void *)start, size_bytes, allocated_from(tag, bits));
    atomic_fetch_or(tag, bits & TAG_STATE);
}

void blocks_mark_freed(uintptr_t start, block_tag *tag)
{
    uint16_t bits = PEEK(tag);
    POKE(tag, (uint16_t)((bits & ~TAG_STATE) | TAG_FREED));
    if (blocks_is_listed(bits))
        POKE(&listing_at(start, bits & TAG_VALUE)->start, start | LISTED_FREED);
}

void blocks_forget(const struct host_block *block)
{
    if (block->size_bytes > TAG_VALUE) {
        uintptr_t expected = block->start | LISTED_FREED;
        atomic_compare_exchange_strong(
            &listing_at(block->start, table_for(block->size_bytes))->start, &expected, 0);
        return;
    }
    block_tag *tag = blocks_tag_at(block->start);
    uint16_t bits = blocks_read_tag(tag, block->start);
    if ((bits & TAG_STATE) == TAG_FREED)
        atomic_compare_exchange_strong(tag, &bits, 0);
}

struct search {
    uintptr_t address;
    bool is_thorough, is_found;
    struct host_block *best;
};

/* Returns whether an earlier block of the same table could still be a better answer. */
static bool consider(struct search *search, uintptr_t start, size_t size_bytes, bool is_freed)
{
    const block_tag *tag = blocks_tag_at(start);
    uint16_t bits = blocks_read_tag(tag, start);
    bool is_own_tag =
        bits && !(bits & TAG_LIVE) == is_freed && blocks_size_of(start, bits) == size_bytes;
    if (!is_own_tag && !is_freed)
        return true;
    /* With glibc the bytes just past a block are padding or a header, and no other's. */
    size_t owned_bytes =
        heap.is_glibc ? ROUND_UP(size_bytes + 1, 1 << ALIGNMENT_BITS) : MAX(size_bytes, 1);
    struct host_block *best = search->best;
    bool is_better = !search->is_found || (!is_freed && best->is_freed) ||
                     (!is_freed && start + size_bytes > best->start + best->size_bytes);
    if (search->address - start < owned_bytes && is_better) {
        *best = (struct host_block){start, size_bytes,
                                    is_own_tag ? allocated_from(tag, bits) : NULL, is_freed};
        search->is_found = true;
    }
    return is_freed || search->is_thorough || start > search->address;
}

static void search_small(struct search *search)
{
    uintptr_t grain = search->address >> GRAIN_BITS << GRAIN_BITS;
    for (size_t steps = (1 << (SMALL_BITS - GRAIN_BITS)) + 2; steps--; grain -= 1 << GRAIN_BITS) {
        const block_tag *tag = blocks_tag_at(grain);
        uint16_t bits = tag ? PEEK(tag) : 0;
        if (!(bits & TAG_STATE) || (blocks_is_listed(bits) && !(bits & TAG_LIVE)))
            continue;
        uintptr_t start = grain | (uintptr_t)(bits >> TAG_ODD_SHIFT) << ALIGNMENT_BITS;
        if (!consider(search, start, blocks_size_of(start, bits), !(bits & TAG_LIVE)))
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
        if (start && !consider(search, start & ~(uintptr_t)LISTED_FREED, PEEK(&listing->size_bytes),
                               start & LISTED_FREED))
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
