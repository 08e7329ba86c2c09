/* What the work-items of a launch have released, and through which atomic objects.
 *
 * A vector clock would need an entry for every work-item. Instead an acquirer knows only the
 * objects that it has acquired, and each work-item's releases are listed by object. Wherever room
 * runs out, more counts as ordered: that can miss a race, but never invents one. Any thread may
 * call these. */
#ifndef BELAY_CPU_SHADOW_RELEASES_H
#define BELAY_CPU_SHADOW_RELEASES_H

#include "cpu/shadow/races.h"

/* A place is a hash of an atomic object, with this bit if the scope is no wider than a work-group.
 */
enum { PLACE_NARROW = 1 };

/* Stands for all the work-items of a group. */
#define WHOLE_GROUP UINT64_MAX

void places_add(struct places *places, uint32_t place);
void places_join(struct places *places, const struct places *more, uint32_t flags);

static inline bool places_are_empty(const struct places *places)
{
    return !atomic_load_explicit(&places->items[0], memory_order_relaxed);
}

struct releases *releases_create(uint64_t groups, uint64_t items, uint64_t budget_bytes);
void releases_destroy(struct releases *releases); /* accepts NULL */

/* The accesses of a work-item below `stamp` are released through `place`. */
void releases_add(struct releases *releases, uint64_t group, uint64_t item, uint32_t place,
                  uint64_t stamp);
/* So is all that was released through the places in `acquired`. */
void releases_pass_on(struct releases *releases, const struct places *acquired, uint32_t place);

struct past_access {
    uint64_t group, item, stamp;
    uint32_t place; /* that it was an atomic access to, or 0 */
    bool is_same_group;
};

/* An answer is assumed where room has run out. `|` gives the better of two. */
enum reach { REACH_NONE = 0, REACH_ASSUMED = 1, REACH_KNOWN = 3 };

/* Whether an access was released to one who has acquired these places. */
enum reach releases_reach(const struct releases *releases, const struct past_access *access,
                          const struct places *acquired);

#endif
