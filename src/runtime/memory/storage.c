#include "runtime/memory/storage.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "base/settings.h"
#include "program/limits.h"

enum {
    PAGE_BYTES = 4096,
    HUGE_PAGE_BYTES = 2 << 20,
    /* Buffers that all began on a huge page would compete for the same cache sets, and their loads
     * would be mistaken for each other's stores, element for element. */
    STAGGER_BYTES = PAGE_BYTES + 5 * BUFFER_ALIGNMENT,
    STAGGER_STEPS = 13,
};

static atomic_uint count;

static bool allocate_huge(struct storage *storage, size_t size_bytes, size_t alignment)
{
    size_t stagger = (size_t)(count++ % STAGGER_STEPS) * STAGGER_BYTES;
    size_t lead = ROUND_UP(BUFFER_PADDING_BYTES + stagger, alignment);
    size_t used = ROUND_UP(lead + size_bytes + BUFFER_PADDING_BYTES, PAGE_BYTES);
    if (used % HUGE_PAGE_BYTES > HUGE_PAGE_BYTES / 2) /* the last one is worth its waste */
        used = ROUND_UP(used, HUGE_PAGE_BYTES);
    size_t mapped = used + HUGE_PAGE_BYTES;
    char *block = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return false;
    char *start = block + (-(uintptr_t)block & (HUGE_PAGE_BYTES - 1));
    madvise(start, used, MADV_HUGEPAGE); /* only advice */
    *storage = (struct storage){start + lead, block, mapped};
    return true;
}

/* The guard finds unmapped accesses by the page, so under that check no page is shared. */
static char *allocate_pages(size_t size_bytes, size_t alignment, size_t *lead)
{
    size_t stagger = (size_t)(count++ % STAGGER_STEPS) * BUFFER_ALIGNMENT;
    *lead = ROUND_UP(BUFFER_PADDING_BYTES + stagger, alignment);
    return alloc_aligned(PAGE_BYTES,
                         ROUND_UP(*lead + size_bytes + BUFFER_PADDING_BYTES, PAGE_BYTES));
}

bool storage_allocate(struct storage *storage, size_t size_bytes, size_t alignment, bool will_fill)
{
    alignment = MAX(alignment, BUFFER_ALIGNMENT);
    if (size_bytes >= HUGE_PAGE_BYTES / 2)
        return allocate_huge(storage, size_bytes, alignment);
    size_t lead = ROUND_UP(BUFFER_PADDING_BYTES, alignment);
    char *block = settings_is_checking(KIND_UNMAPPED_ACCESS)
                      ? allocate_pages(size_bytes, alignment, &lead)
                      : alloc_aligned(alignment, lead + size_bytes + BUFFER_PADDING_BYTES);
    if (!block)
        return false;
    *storage = (struct storage){block + lead, block, 0};
    if (!will_fill)
        memset(storage->data, 0, size_bytes);
    return true;
}

void storage_free(struct storage *storage)
{
    if (storage->mapped_bytes)
        munmap(storage->block, storage->mapped_bytes);
    else
        free(storage->block);
}
