#include "launch/stretches.h"

#include <string.h>

#include "base/array.h"
#include "base/macros.h"

void stretches_append(struct stretches *set, uint64_t start, uint64_t end)
{
    struct stretch *last = set->count ? &set->items[set->count - 1] : NULL;
    if (start >= end)
        return;
    if (last && start <= last->end)
        last->end = MAX(last->end, end);
    else
        ARRAY_PUSH(set, (struct stretch){start, end});
}

void stretches_append_tagged(struct stretches *set, const uint8_t *tags, uint64_t size_bytes)
{
    static const uint8_t zeros[64];
    for (uint64_t start = 0; start < size_bytes;) {
        if (size_bytes - start >= sizeof zeros && !memcmp(tags + start, zeros, sizeof zeros)) {
            start += sizeof zeros;
            continue;
        }
        const uint8_t *zero = memchr(tags + start, 0, size_bytes - start);
        uint64_t end = zero ? (uint64_t)(zero - tags) : size_bytes;
        stretches_append(set, start, end);
        start = end + 1;
    }
}

size_t stretches_find(const struct stretches *set, uint64_t place)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].end > place)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool stretches_overlap(const struct stretches *set, uint64_t start, uint64_t end)
{
    size_t index = stretches_find(set, start);
    return index < set->count && set->items[index].start < end;
}

void stretches_add(struct stretches *set, uint64_t start, uint64_t end)
{
    if (start >= end || !ARRAY_RESERVE(set, set->count + 1))
        return;
    size_t first = start ? stretches_find(set, start - 1) : 0, past = first;
    for (; past < set->count && set->items[past].start <= end; past++) {
        start = MIN(start, set->items[past].start);
        end = MAX(end, set->items[past].end);
    }
    memmove(set->items + first + 1, set->items + past, (set->count - past) * sizeof *set->items);
    set->items[first] = (struct stretch){start, end};
    set->count = set->count - (past - first) + 1;
}

void stretches_remove(struct stretches *set, uint64_t start, uint64_t end)
{
    size_t first = stretches_find(set, start), past = first;
    while (past < set->count && set->items[past].start < end)
        past++;
    if (first == past || start >= end)
        return;
    struct stretch kept[2];
    size_t kept_count = 0;
    if (set->items[first].start < start)
        kept[kept_count++] = (struct stretch){set->items[first].start, start};
    if (set->items[past - 1].end > end && ARRAY_RESERVE(set, set->count + 1))
        kept[kept_count++] = (struct stretch){end, set->items[past - 1].end};
    memmove(set->items + first + kept_count, set->items + past,
            (set->count - past) * sizeof *set->items);
    memcpy(set->items + first, kept, kept_count * sizeof *kept);
    set->count = set->count - (past - first) + kept_count;
}

bool stretches_next_gap(const struct stretches *set, uint64_t limit, struct stretch *gap)
{
    size_t next = stretches_find(set, gap->end);
    gap->start = gap->end;
    if (next < set->count && set->items[next].start <= gap->start)
        gap->start = set->items[next++].end;
    gap->end = next < set->count ? MIN(set->items[next].start, limit) : limit;
    return gap->start < gap->end;
}
