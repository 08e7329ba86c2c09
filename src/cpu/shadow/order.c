/* What orders the accesses of different work-items: barriers, sub-group barriers, and a release
 * followed by an acquire. Any acquire counts for any release, on whichever atomic object: that can
 * miss a race, but needs no vector clocks and never invents one. */
#include <string.h>

#include "base/alloc.h"
#include "cpu/shadow/races.h"
#include "cpu/shadow/shadow.h"

static void set_stamp(struct watcher *watcher, uint64_t stamp)
{
    const struct races *races = watcher->races;
    watcher->is_exhausted = stamp >= races->max_stamp;
    watcher->stamp = MIN(stamp, races->max_stamp);
    if (!watcher->is_exhausted)
        watcher->now = (watcher->group + 1) << races->group_shift | stamp << races->stamp_shift;
}

void watcher_start_group(struct watcher *watcher)
{
    const struct abi_frame *frame = &watcher->worker->frame;
    watcher->group =
        (frame->group_id[2] * frame->group_count[1] + frame->group_id[1]) * frame->group_count[0] +
        frame->group_id[0];
    watcher->met_at = watcher->local_met_at = watcher->global_met_at = 0;
    if (watcher->has_item_states)
        memset(watcher->items, 0, watcher->races->items * sizeof *watcher->items);
    watcher->has_acquired = watcher->has_item_acquired = watcher->has_item_states = false;
    set_stamp(watcher, 0);
    watcher->local_floor = watcher->now;
}

/* Whatever its flags, a barrier passes on what one work-item has acquired: programs tell the rest
 * of the group through local memory that it may now read. */
void watcher_pass_barrier(struct watcher *watcher, const struct abi_site *barrier)
{
    set_stamp(watcher, watcher->stamp + 1);
    watcher->barrier = barrier;
    watcher->met_at = watcher->stamp;
    if (barrier->detail & FENCE_LOCAL) {
        watcher->local_met_at = watcher->stamp;
        watcher->local_floor = watcher->now;
    }
    if (barrier->detail & (FENCE_GLOBAL | FENCE_IMAGE))
        watcher->global_met_at = watcher->stamp;
    watcher->has_acquired = watcher->has_item_acquired;
}

static void meet_in_sub_group(struct watcher *watcher, uint64_t first, uint64_t lanes,
                              uint64_t fences)
{
    bool has_acquired = false;
    set_stamp(watcher, watcher->stamp + 1);
    for (uint64_t left = lanes; left; left &= left - 1)
        has_acquired |= watcher->items[first + (uint64_t)__builtin_ctzll(left)].has_acquired;
    for (; lanes; lanes &= lanes - 1) {
        struct item_state *state = &watcher->items[first + (uint64_t)__builtin_ctzll(lanes)];
        state->has_acquired = has_acquired;
        state->met_at = (uint32_t)watcher->stamp;
        if (fences & FENCE_LOCAL)
            state->local_met_at = state->met_at;
        if (fences & (FENCE_GLOBAL | FENCE_IMAGE))
            state->global_met_at = state->met_at;
    }
}

static struct releases *own_releases(struct watcher *watcher)
{
    struct races *races = watcher->races;
    struct releases *releases = races->releases[watcher->group];
    if (releases)
        return releases;
    releases = alloc_zeroed(sizeof *releases + races->items * sizeof *releases->by_item);
    races->has_releases = true;
    races->releases[watcher->group] = releases;
    if (!releases)
        races->has_lost_release = true;
    return releases;
}

static void raise_to(_Atomic uint32_t *released, uint64_t stamp)
{
    if (atomic_load_explicit(released, memory_order_relaxed) < stamp)
        atomic_store_explicit(released, (uint32_t)stamp, memory_order_release);
}

/* A work-item releases its own accesses, and those that a barrier has ordered before them. */
static void release(struct watcher *watcher, uint64_t item)
{
    const struct races *races = watcher->races;
    struct releases *releases = races->max_stamp ? own_releases(watcher) : NULL;
    if (!releases)
        return;
    raise_to(&releases->by_all, watcher->met_at);
    raise_to(&releases->by_item[item], watcher->stamp);
    uint64_t met_at = watcher->items[item].met_at, first = met_at ? sub_group_of(races, item) : 0;
    for (uint64_t i = first; met_at && i < races->items && sub_group_of(races, i) == first; i++)
        raise_to(&releases->by_item[i], met_at);
}

/* A fence makes the relaxed atomics around it acquire and release. Alone it orders nothing. */
static void synchronise(struct watcher *watcher, uint64_t first, uint64_t lanes, uint64_t events)
{
    bool has_new_stamp = false;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t item = first + (uint64_t)__builtin_ctzll(lanes);
        struct item_state *state = &watcher->items[item];
        state->has_fenced |= (events & SYNC_FENCE) != 0;
        state->has_used_atomic |= (events & SYNC_ATOMIC) != 0;
        if ((events & SYNC_ACQUIRE) || (state->has_fenced && state->has_used_atomic))
            state->has_acquired = watcher->has_item_acquired = true;
        if ((events & SYNC_RELEASE) || (state->has_fenced && (events & SYNC_ATOMIC))) {
            if (!has_new_stamp)
                set_stamp(watcher, watcher->stamp + 1);
            has_new_stamp = true;
            release(watcher, item);
        }
    }
}

void shadow_host_sync(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)site, (void)object;
    struct watcher *watcher = worker_of(frame)->watcher;
    uint64_t events = frame->offsets[0];
    watcher->has_item_states = true;
    if (events & SYNC_SUB_GROUP)
        meet_in_sub_group(watcher, watcher_first_item(watcher), lanes, events);
    else
        synchronise(watcher, watcher_first_item(watcher), lanes, events);
}

static bool is_released(const struct races *races, uint64_t record)
{
    const struct releases *releases = races->releases[record_group(races, record)];
    uint64_t stamp = record_stamp(races, record);
    return races->has_lost_release ||
           (releases &&
            (stamp < releases->by_all || stamp < releases->by_item[record_item(races, record)]));
}

bool watcher_is_ordered(const struct watcher *watcher, uint64_t record, uint64_t item,
                        bool is_local)
{
    const struct races *races = watcher->races;
    const struct item_state *state = &watcher->items[item];
    if (record_group(races, record) == watcher->group) {
        uint64_t stamp = record_stamp(races, record), other = record_item(races, record);
        if (other == item || stamp < (is_local ? watcher->local_met_at : watcher->global_met_at))
            return true;
        if (stamp < (is_local ? state->local_met_at : state->global_met_at) &&
            sub_group_of(races, other) == sub_group_of(races, item))
            return true;
    }
    return (watcher->has_acquired || state->has_acquired) && is_released(races, record);
}
