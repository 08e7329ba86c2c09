#include "cpu/shadow/releases.h"

#include "base/alloc.h"
#include "cpu/shadow/pages.h"

enum { PASSED_ON_SETS = 4093, ANY_PLACE = 0 };

/* Each is a place in the upper half and a stamp in the lower. The last is for any place. */
struct released {
    _Atomic uint64_t items[4];
};

/* Work-items, or groups, share an entry if the launch is too large for the budget. */
struct table {
    struct released *entries;
    unsigned shift;
    size_t size_bytes;
};

struct releases {
    uint64_t items;
    struct table by_item, by_group;
    struct places *passed_on; /* by place, which may share a set */
};

/* ---- Sets ---- */

static bool is_full(const struct places *places)
{
    return places->items[COUNT(places->items) - 1];
}

void places_add(struct places *places, uint32_t place)
{
    for (size_t i = 0; i < COUNT(places->items); i++) {
        uint32_t held = places->items[i];
        if (!held && atomic_compare_exchange_strong(&places->items[i], &held, place))
            return;
        if (held == place)
            return;
    }
}

void places_join(struct places *places, const struct places *more, uint32_t flags)
{
    for (size_t i = 0; i < COUNT(more->items) && more->items[i]; i++)
        places_add(places, more->items[i] | flags);
    for (uint32_t filler = 2; is_full(more) && !is_full(places); filler += 2)
        places_add(places, filler);
}

static bool is_same_object(uint32_t one, uint32_t other)
{
    return (one ^ other) <= PLACE_NARROW;
}

static enum reach has_object(const struct places *places, uint32_t place)
{
    for (size_t i = 0; i < COUNT(places->items) && places->items[i]; i++)
        if (is_same_object(places->items[i], place))
            return REACH_KNOWN;
    return is_full(places) ? REACH_ASSUMED : REACH_NONE;
}

/* ---- Releasing ---- */

static struct table create_table(uint64_t count, uint64_t budget_bytes)
{
    struct table table = {0};
    while ((count - 1) >> table.shift >= budget_bytes / sizeof *table.entries)
        table.shift++;
    table.size_bytes = (((count - 1) >> table.shift) + 1) * sizeof *table.entries;
    table.entries = pages_allocate(table.size_bytes, false);
    return table;
}

struct releases *releases_create(uint64_t groups, uint64_t items, uint64_t budget_bytes)
{
    struct releases *releases = alloc_zeroed(sizeof *releases);
    if (!releases)
        return NULL;
    uint64_t all_items = groups > UINT64_MAX / items ? UINT64_MAX : groups * items;
    *releases = (struct releases){
        .items = items,
        .by_item = create_table(all_items, budget_bytes / 2),
        .by_group = create_table(groups, budget_bytes / 4),
        .passed_on = pages_allocate(PASSED_ON_SETS * sizeof *releases->passed_on, false)};
    if (releases->by_item.entries && releases->by_group.entries && releases->passed_on)
        return releases;
    releases_destroy(releases);
    return NULL;
}

void releases_destroy(struct releases *releases)
{
    if (!releases)
        return;
    pages_free(releases->by_item.entries, releases->by_item.size_bytes);
    pages_free(releases->by_group.entries, releases->by_group.size_bytes);
    pages_free(releases->passed_on, PASSED_ON_SETS * sizeof *releases->passed_on);
    free(releases);
}

static struct released *entry_of(const struct releases *releases, uint64_t group, uint64_t item)
{
    const struct table *table = item == WHOLE_GROUP ? &releases->by_group : &releases->by_item;
    return &table->entries[(item == WHOLE_GROUP ? group : group * releases->items + item) >>
                           table->shift];
}

static struct places *passed_through(const struct releases *releases, uint32_t place)
{
    return &releases->passed_on[place / 2 % PASSED_ON_SETS];
}

/* False if the slot is another place's. */
static bool raise_slot(_Atomic uint64_t *slot, uint32_t place, uint64_t stamp)
{
    uint64_t held = *slot, wanted = (uint64_t)place << 32 | stamp;
    while (!held || held >> 32 == place)
        if (held >= wanted || atomic_compare_exchange_weak(slot, &held, wanted))
            return true;
    return false;
}

void releases_add(struct releases *releases, uint64_t group, uint64_t item, uint32_t place,
                  uint64_t stamp)
{
    struct released *entry = entry_of(releases, group, item);
    size_t last = COUNT(entry->items) - 1;
    for (size_t i = 0; stamp && !raise_slot(&entry->items[i], i < last ? place : ANY_PLACE, stamp);)
        i++;
}

void releases_pass_on(struct releases *releases, const struct places *acquired, uint32_t place)
{
    struct places *set = passed_through(releases, place);
    for (size_t i = 0; i < COUNT(acquired->items) && acquired->items[i]; i++)
        if (!is_same_object(acquired->items[i], place)) {
            places_add(set, acquired->items[i]);
            places_join(set, passed_through(releases, acquired->items[i]), 0);
        }
    if (is_full(acquired))
        places_join(set, acquired, 0);
}

/* ---- Acquiring ---- */

static enum reach is_reached(const struct releases *releases, const struct places *acquired,
                             uint32_t place, bool is_same_group)
{
    if (place == ANY_PLACE)
        return REACH_ASSUMED;
    enum reach reach = is_full(acquired) ? REACH_ASSUMED : REACH_NONE;
    for (size_t i = 0; reach != REACH_KNOWN && i < COUNT(acquired->items) && acquired->items[i];
         i++) {
        uint32_t own = acquired->items[i];
        bool is_in_scope = is_same_group || !((own | place) & PLACE_NARROW);
        reach |= is_same_object(own, place) && is_in_scope
                     ? REACH_KNOWN
                     : has_object(passed_through(releases, own), place);
    }
    return reach;
}

/* An atomic access that releases is itself among what it releases. */
static enum reach is_released_by(const struct releases *releases, const struct past_access *access,
                                 uint64_t item, const struct places *acquired)
{
    const struct released *entry = entry_of(releases, access->group, item);
    enum reach reach = REACH_NONE;
    for (size_t i = 0; reach != REACH_KNOWN && i < COUNT(entry->items) && entry->items[i]; i++) {
        uint64_t held = entry->items[i];
        uint32_t place = (uint32_t)(held >> 32);
        bool is_itself =
            access->place && (place == ANY_PLACE || is_same_object(place, access->place));
        if (is_itself || access->stamp < (uint32_t)held)
            reach |= is_reached(releases, acquired, place, access->is_same_group);
    }
    return reach;
}

enum reach releases_reach(const struct releases *releases, const struct past_access *access,
                          const struct places *acquired)
{
    if (places_are_empty(acquired))
        return REACH_NONE;
    enum reach reach = is_released_by(releases, access, access->item, acquired);
    return reach == REACH_KNOWN ? reach
                                : reach | is_released_by(releases, access, WHOLE_GROUP, acquired);
}
