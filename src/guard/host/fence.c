#include "guard/host/fence.h"

#include <string.h>
#include <sys/mman.h>

#include "base/macros.h"
#include "guard/host/pins.h"
#include "guard/host/probe.h"

enum { ZONE_BYTES = PAGE_BYTES, ZONE_PATTERN = 0xb7, SLACK_BYTES = 1 << 20, KEPT_COPIES = 8 };

bool fence_copy(struct fenced *memory)
{
    /* Pages past the zone cost nothing until a long overrun lands in them rather than crashing. */
    size_t zones_bytes = ROUND_UP(8 * memory->size_bytes + SLACK_BYTES, PAGE_BYTES);
    char *zones = mmap(NULL, zones_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (zones == MAP_FAILED)
        return false;
    char *start = zones + ZONE_BYTES + (uintptr_t)memory->start % PAGE_BYTES;
    memset(start - ZONE_BYTES, ZONE_PATTERN, ZONE_BYTES);
    memcpy(start, memory->start, memory->size_bytes);
    memset(start + memory->size_bytes, ZONE_PATTERN, ZONE_BYTES);
    *memory = (struct fenced){start, memory->size_bytes, zones, zones_bytes};
    return true;
}

static bool scan_zone(const struct fenced *memory, ptrdiff_t from, ptrdiff_t *first,
                      ptrdiff_t *last)
{
    bool is_damaged = false;
    for (ptrdiff_t offset = from; offset < from + ZONE_BYTES; offset++) {
        if ((unsigned char)memory->start[offset] == ZONE_PATTERN)
            continue;
        *first = is_damaged ? *first : offset;
        *last = offset;
        is_damaged = true;
    }
    return is_damaged;
}

bool fence_find_damage(const struct fenced *memory, ptrdiff_t *first, ptrdiff_t *last)
{
    return scan_zone(memory, (ptrdiff_t)memory->size_bytes, first, last) ||
           scan_zone(memory, -ZONE_BYTES, first, last);
}

void fence_retire(const struct fenced *memory)
{
    static struct fenced kept[KEPT_COPIES];
    static size_t retired_count;
    if (!memory->zones)
        return;
    struct fenced *oldest = &kept[retired_count++ % KEPT_COPIES];
    /* One that a transfer is still to use is left mapped for good. */
    if (oldest->zones && !pins_has_any((uintptr_t)oldest->zones, oldest->zones_bytes))
        munmap(oldest->zones, oldest->zones_bytes);
    *oldest = *memory;
}
