/* There are few watchpoints, so they go where a program is likeliest to look: a loop passes any
 * word, and a single result or a spot check is mostly at the start, the end or the middle. */
#include "guard/custody/area.h"

enum place { PLACE_FIRST, PLACE_LAST, PLACE_MIDDLE, PLACE_SECOND, PLACE_COUNT };

/* How much a watchpoint can add to the other evidence, from most to least. */
enum need { NEED_PENDING, NEED_READS, NEED_WRITES, NEED_STACK };

enum { WORD_BYTES = 8 };

static bool is_covered(const struct area *area, uintptr_t address)
{
    ARRAY_FOR_EACH(cover, &area->covers)
        if (address - cover->start < cover->size_bytes)
            return !area->are_covers_in_use;
    return false;
}

/* The widest watchpoint that has `address` and stays inside `within`. */
static struct watchpoint fit_point(uintptr_t address, struct stretch within)
{
    unsigned size_bytes = WORD_BYTES;
    while (address - address % size_bytes < within.start ||
           address - address % size_bytes + size_bytes > within.end)
        size_bytes /= 2;
    return (struct watchpoint){.address = address - address % size_bytes, .size_bytes = size_bytes};
}

static struct watchpoint find_point(const struct area *area, enum place place)
{
    const struct stretches *set = area->closed.count ? &area->closed : &area->guarded;
    const size_t indices[] = {0, set->count - 1, set->count / 2, 0};
    struct stretch within = set->items[indices[place]];
    const uintptr_t addresses[] = {within.start, within.end - 1,
                                   within.start + (within.end - within.start) / 2,
                                   MIN(within.start + WORD_BYTES, within.end - 1)};
    struct watchpoint point = fit_point(addresses[place], within);
    point.is_for_writes_only = !area->closed.count;
    return point;
}

static enum need find_need(const struct area *area, uintptr_t address)
{
    if (is_covered(area, address))
        return NEED_STACK;
    if (!area->closed.count)
        return area->is_resting && area->copy ? NEED_STACK : NEED_WRITES;
    ARRAY_FOR_EACH(loan, &area->loans)
        if (!loan->is_granted)
            return NEED_PENDING;
    return area->read ? NEED_PENDING : NEED_READS;
}

struct candidate {
    struct watchpoint point;
    unsigned rank; /* the lowest wins, and among equals the latest */
    uint64_t turn;
};

/* Keeps `best` in order. */
static void consider(struct candidate best[PROCESSOR_WATCHPOINTS], struct candidate candidate)
{
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS; i++)
        if (best[i].point.address == candidate.point.address)
            return;
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS && candidate.point.size_bytes; i++)
        if (!best[i].point.size_bytes || candidate.rank < best[i].rank ||
            (candidate.rank == best[i].rank && candidate.turn > best[i].turn)) {
            struct candidate displaced = best[i];
            best[i] = candidate;
            candidate = displaced;
        }
}

void aim_sampler(void)
{
    struct sampler_aim aim = {0};
    struct candidate best[PROCESSOR_WATCHPOINTS] = {0};
    AREAS_FOR_EACH(area) {
        aim.wants_page_faults |= area->covers.count > 0;
        for (enum place place = 0; area->guarded.count && place < PLACE_COUNT; place++) {
            struct watchpoint point = find_point(area, place);
            enum need need = place == PLACE_SECOND
                                 ? MAX(NEED_WRITES, find_need(area, point.address))
                                 : find_need(area, point.address);
            consider(best,
                     (struct candidate){point, (unsigned)need * PLACE_COUNT + place, area->turn});
        }
    }
    /* The debugger's user may want them. */
    for (size_t i = 0; i < PROCESSOR_WATCHPOINTS && !guard.settings->gdb; i++)
        aim.points[i] = best[i].point;
    areas_take_samples();
    sampler_aim(&aim);
}
