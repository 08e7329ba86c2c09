#include "cpu/shadow/pages.h"

#include <sys/mman.h>

#include "base/alloc.h"

enum { MAX_HEAP_BYTES = 64 << 10, MIN_HUGE_BYTES = 8 << 20 };

void *pages_allocate(size_t size_bytes, bool is_dense)
{
    if (size_bytes <= MAX_HEAP_BYTES)
        return alloc_zeroed(size_bytes);
    void *pages = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size_bytes >= MIN_HUGE_BYTES)
        madvise(pages, size_bytes, is_dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE); /* only advice */
    return pages;
}

void pages_free(void *pages, size_t size_bytes)
{
    if (size_bytes <= MAX_HEAP_BYTES)
        free(pages);
    else if (pages)
        munmap(pages, size_bytes);
}
