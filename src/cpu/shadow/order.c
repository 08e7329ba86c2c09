/* What orders the accesses of different work-items: barriers, sub-group barriers, and a release
 * followed by an acquire of the same atomic object. */
#include "cpu/shadow/gaps.h"
#include "cpu/shadow/releases.h"
#include "cpu/shadow/shadow.h"

static void set_stamp(struct watcher *watcher, uint64_t stamp)
{
    const struct races *races = watcher->races;
    struct abi_recording *recording = &watcher->worker->frame.recording;
    watcher->is_exhausted = stamp >= races->max_stamp;
    watcher->stamp = MIN(stamp, races->max_stamp);
    if (watcher->is_exhausted)
        recording->floor = 0;
    else
        recording->now = (watcher->group + 1) << races->group_shift | stamp << races->stamp_shift;
}

/* A worker runs its groups in ascending order, so local cells need no clearing between them. */
static void forget_local_records(const struct watcher *watcher)
{
    struct abi_recording *recording = &watcher->worker->frame.recording;
    recording->floor = watcher->is_exhausted ? 0 : recording->now;
}

void watcher_start_group(struct watcher *watcher)
{
    const struct abi_frame *frame = &watcher->worker->frame;
    watcher->group =
        (frame->group_id[2] * frame->group_count[1] + frame->group_id[1]) * frame->group_count[0] +
        frame->group_id[0];
    watcher->met_at = watcher->local_met_at = watcher->global_met_at = watcher->fenced_met_at = 0;
    if (watcher->has_item_states) {
        memset(watcher->items, 0, watcher->races->items * sizeof *watcher->items);
        watcher->acquired = watcher->acquired_by_any = (struct places){0};
    }
    watcher->has_fenced = watcher->has_item_states = false;
    set_stamp(watcher, 0);
    forget_local_records(watcher);
}

/* ---- Barriers ---- */

/* Whatever its flags, a barrier passes on what one work-item has acquired: programs tell the rest
 * of the group through local memory that it may now read. */
void watcher_pass_barrier(struct watcher *watcher, const struct abi_site *barrier)
{
    set_stamp(watcher, watcher->stamp + 1);
    watcher->barrier = barrier;
    watcher->met_at = watcher->stamp;
    if (barrier->detail & FENCE_LOCAL) {
        watcher->local_met_at = watcher->stamp;
        forget_local_records(watcher);
    }
    if (barrier->detail & (FENCE_GLOBAL | FENCE_IMAGE))
        watcher->global_met_at = watcher->stamp;
    if (watcher->has_fenced) {
        watcher->fenced_met_at = watcher->stamp;
        memset(watcher->published, 0, sizeof watcher->published);
    }
    watcher->has_fenced = false;
    if (watcher->has_item_states)
        watcher->acquired = watcher->acquired_by_any;
}

static void meet_in_sub_group(struct watcher *watcher, struct item_state *first, uint64_t lanes,
                              uint64_t fences)
{
    struct places acquired = {0};
    for (uint64_t left = lanes; left; left &= left - 1)
        places_join(&acquired, &first[__builtin_ctzll(left)].acquired, 0);
    for (; lanes; lanes &= lanes - 1) {
        struct item_state *state = &first[__builtin_ctzll(lanes)];
        state->acquired = acquired;
        state->met_at = (uint32_t)watcher->stamp;
        if (fences & FENCE_LOCAL)
            state->local_met_at = state->met_at;
        if (fences & (FENCE_GLOBAL | FENCE_IMAGE))
            state->global_met_at = state->met_at;
    }
}

/* ---- Fences and atomics ---- */

/* A fence makes the relaxed atomics around it acquire and release. Alone it orders nothing. */
static void pass_fence(struct watcher *watcher, struct item_state *state, uint64_t events)
{
    bool is_narrow = events & SYNC_NARROW;
    if (events & SYNC_ACQUIRE) {
        places_join(&state->acquired, &state->seen, is_narrow ? PLACE_NARROW : 0);
        places_join(&watcher->acquired_by_any, &state->acquired, 0);
    }
    if (!(events & SYNC_RELEASE))
        return;
    state->fenced_at = (uint32_t)watcher->stamp;
    if (!is_narrow)
        state->widely_fenced_at = state->fenced_at;
    watcher->has_fenced |= !is_narrow;
    if ((events & SYNC_ACQUIRE) && state->full_fences != SYNC_ACQUIRE)
        state->full_fences = (uint8_t)(events & (SYNC_ACQUIRE | SYNC_NARROW));
}

void shadow_host_sync(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)site, (void)object;
    struct watcher *watcher = worker_of(frame)->watcher;
    if (!watcher || !watcher->items)
        return;
    struct item_state *first = &watcher->items[watcher_first_item(watcher)];
    uint64_t events = frame->offsets[0];
    watcher->has_item_states = true;
    set_stamp(watcher, watcher->stamp + 1);
    if (events & SYNC_SUB_GROUP)
        meet_in_sub_group(watcher, first, lanes, events);
    else
        for (; lanes; lanes &= lanes - 1)
            pass_fence(watcher, &first[__builtin_ctzll(lanes)], events);
}

/* Never 0. It does not depend on where the memory happens to be. */
static uint32_t place_at(const struct visit *visit, uint64_t offset)
{
    static const uint64_t odd = 0x9e3779b97f4a7c15;
    const struct zone *zone = visit->zone;
    uint64_t home = zone->owner + (zone->is_local ? (visit->watcher->group + 1) << 16 : 0);
    uint32_t hash = (uint32_t)((home * odd + offset) * odd >> 32);
    return MAX(hash & ~(uint32_t)PLACE_NARROW, 2U) | (zone->is_local ? PLACE_NARROW : 0U);
}

/* A barrier without a global flag still hands on what each work-item did before its own fence.
 * Listing them all for every place would be slow, so after the first few the whole group counts. */
static void release_fenced(struct watcher *watcher, uint32_t place)
{
    const struct races *races = watcher->races;
    size_t slot = 0;
    for (; slot < COUNT(watcher->published) && watcher->published[slot]; slot++)
        if (watcher->published[slot] == place)
            return;
    if (slot == COUNT(watcher->published)) {
        releases_add(races->releases, watcher->group, WHOLE_GROUP, place, watcher->fenced_met_at);
        return;
    }
    watcher->published[slot] = place;
    for (uint64_t i = 0; i < races->items; i++)
        releases_add(races->releases, watcher->group, i, place,
                     MIN(watcher->items[i].widely_fenced_at, watcher->fenced_met_at));
}

/* A work-item releases its own accesses below `stamp`, those that a barrier has ordered before
 * them, and all that it has acquired. */
static void release(struct watcher *watcher, uint64_t item, uint32_t place, uint64_t stamp)
{
    const struct races *races = watcher->races;
    const struct item_state *state = &watcher->items[item];
    releases_add(races->releases, watcher->group, item, place, stamp);
    releases_add(races->releases, watcher->group, WHOLE_GROUP, place, watcher->global_met_at);
    if (watcher->fenced_met_at > watcher->global_met_at)
        release_fenced(watcher, place);
    uint64_t first = state->met_at ? sub_group_of(races, item) : races->items;
    for (uint64_t i = first; i < races->items && sub_group_of(races, i) == first; i++)
        releases_add(races->releases, watcher->group, i, place, state->met_at);
    releases_pass_on(races->releases, &state->acquired, place);
    releases_pass_on(races->releases, &watcher->acquired, place);
}

static void acquire(struct watcher *watcher, struct item_state *state, uint32_t place)
{
    places_add(&state->acquired, place);
    places_add(&watcher->acquired_by_any, place);
}

/* Programs that find the last work-group to finish have one fence, before the atomic, so an atomic
 * after a full fence acquires too. */
void watcher_pass_atomic(const struct visit *visit, uint64_t item, uint64_t offset, uint32_t events)
{
    struct watcher *watcher = visit->watcher;
    struct item_state *state = &watcher->items[item];
    uint32_t place = place_at(visit, offset) | (events & SYNC_NARROW ? PLACE_NARROW : 0U);
    watcher->has_item_states = true;
    if (events & SYNC_RELEASE) {
        release(watcher, item, place, watcher->stamp + 1);
    } else if (visit->site->detail & WATCH_WRITES) {
        if (state->widely_fenced_at)
            release(watcher, item, place, state->widely_fenced_at);
        if (state->fenced_at > state->widely_fenced_at)
            release(watcher, item, place | PLACE_NARROW, state->fenced_at);
    }
    if (events & SYNC_ACQUIRE)
        acquire(watcher, state, place);
    else if (events & SYNC_READS)
        places_add(&state->seen, place);
    if (state->full_fences && (events & SYNC_READS))
        acquire(watcher, state, place | (state->full_fences & SYNC_NARROW ? PLACE_NARROW : 0U));
}

void watcher_end_release(struct watcher *watcher)
{
    set_stamp(watcher, watcher->stamp + 1);
}

/* ---- The question ---- */

static bool is_released(const struct visit *visit, uint64_t record, uint64_t offset, uint64_t mine)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    struct past_access access = {.group = record_group(races, record),
                                 .item = record_item(races, record),
                                 .stamp = record_stamp(races, record),
                                 .is_same_group = record_group(races, record) == watcher->group};
    if (record & RECORD_ATOMIC)
        access.place = place_at(visit, offset & -record_site(races, record)->component_bytes);
    enum reach reach = releases_reach(races->releases, &access,
                                      &watcher->items[record_item(races, mine)].acquired);
    if (reach != REACH_KNOWN)
        reach |= releases_reach(races->releases, &access, &watcher->acquired);
    if (reach == REACH_ASSUMED && records_conflict(record, mine))
        shadow_add_gap(watcher->worker->launch, GAP_ATOMIC_OBJECTS);
    return reach != REACH_NONE;
}

bool watcher_is_ordered(const struct visit *visit, uint64_t record, uint64_t offset, uint64_t mine)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    uint64_t item = record_item(races, mine);
    if (record_group(races, record) == watcher->group) {
        bool is_local = visit->zone->is_local;
        uint64_t stamp = record_stamp(races, record), other = record_item(races, record);
        if (!record_field(record ^ mine, races->item_shift, races->stamp_shift) ||
            stamp < (is_local ? watcher->local_met_at : watcher->global_met_at))
            return true;
        const struct item_state *state = watcher->has_item_states ? &watcher->items[item] : NULL;
        if (state && stamp < (is_local ? state->local_met_at : state->global_met_at) &&
            sub_group_of(races, other) == sub_group_of(races, item))
            return true;
    }
    return !places_are_empty(&watcher->acquired_by_any) && is_released(visit, record, offset, mine);
}
