/* Checks each access against the records in its cells, and adds its own. */
#include <sched.h>
#include <string.h>

#include "cpu/shadow/races.h"
#include "cpu/shadow/shadow.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* One call from the kernel: the accesses of some lanes at one site. */
struct visit {
    struct watcher *watcher;
    const struct zone *zone;
    const struct abi_site *site;
    uint64_t object;
    uint8_t *memory;   /* the zone's first granule */
    uint64_t floor;    /* a record below it is none, or is ordered before all that may come */
    atomic_bool *lock; /* that is held, or NULL */
};

ALWAYS_INLINE uint64_t load_record(const uint8_t *cell, uint64_t record_bytes)
{
    uint64_t whole;
    uint32_t low, high;
    if (record_bytes == sizeof whole) {
        memcpy(&whole, cell, sizeof whole);
        return whole;
    }
    memcpy(&low, cell, sizeof low);
    memcpy(&high, cell + 3, sizeof high);
    return low | (uint64_t)high << 24;
}

ALWAYS_INLINE void store_record(uint8_t *cell, uint64_t record_bytes, uint64_t record)
{
    if (record_bytes == sizeof record)
        memcpy(cell, &record, sizeof record);
    else
        memcpy(cell, &record, PACKED_RECORD_BYTES);
}

/* ---- Reports ---- */

static const struct abi_site *record_site(const struct races *races, uint64_t record)
{
    return &races->launch->code->sites[record_field(record, RECORD_SITE_SHIFT, races->item_shift)];
}

static void find_work_item(const struct races *races, uint64_t record, uint64_t global_id[3])
{
    const struct launch *launch = races->launch;
    uint64_t group = record_group(races, record), item = record_item(races, record);
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t size = launch->request.local_size[dim];
        global_id[dim] = launch->request.global_offset[dim] +
                         group % launch->group_count[dim] * size +
                         item / races->item_strides[dim] % size;
        group /= launch->group_count[dim];
    }
}

/* The report is about the access that stands later in the source, whichever came first in time. */
static bool is_blamed(const struct abi_site *one, const struct abi_site *other)
{
    if (one->line != other->line)
        return one->line > other->line;
    if (one->detail != other->detail)
        return (one->detail & WATCH_WRITES) > (other->detail & WATCH_WRITES);
    return one->column >= other->column;
}

static void report(const struct visit *visit, uint64_t old, uint64_t mine, uint64_t cell)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    bool is_mine = is_blamed(record_site(races, mine), record_site(races, old));
    bool is_same_group = record_group(races, old) == watcher->group;
    struct fault fault = {
        .kind = KIND_DATA_RACE,
        .site = record_site(races, is_mine ? mine : old),
        .other_site = record_site(races, is_mine ? old : mine),
        .object = visit->object,
        .offset = (int64_t)((cell << visit->zone->granule_shift) - visit->zone->start_bytes),
        .count = 1,
        .has_work_item = true,
        .is_same_group = is_same_group,
        .idle_barrier =
            is_same_group && record_stamp(races, old) < watcher->met_at ? watcher->barrier : NULL};
    find_work_item(races, is_mine ? mine : old, fault.work_item);
    find_work_item(races, is_mine ? old : mine, fault.other_work_item);
    host_add_fault(watcher->worker, &fault);
}

/* ---- A cell that others have been to ---- */

static bool is_plain_write(uint64_t record)
{
    return (record & RECORD_KIND) == RECORD_WRITES;
}

static bool is_conflict(uint64_t one, uint64_t other)
{
    return ((one | other) & RECORD_WRITES) && !(one & other & RECORD_ATOMIC);
}

/* Whether all that conflicts with the old access conflicts with the new one. */
static bool covers(uint64_t mine, uint64_t old)
{
    return (mine & RECORD_WRITES) >= (old & RECORD_WRITES) &&
           (mine & RECORD_ATOMIC) <= (old & RECORD_ATOMIC);
}

enum distance { SAME_SUB_GROUP, SAME_GROUP, OTHER_GROUP };

static enum distance distance_between(const struct races *races, uint64_t one, uint64_t other)
{
    if (record_group(races, one) != record_group(races, other))
        return OTHER_GROUP;
    return races->launch->request.kernel->uses_sub_groups &&
                   sub_group_of(races, record_item(races, one)) ==
                       sub_group_of(races, record_item(races, other))
               ? SAME_SUB_GROUP
               : SAME_GROUP;
}

/* Of two like accesses that are far apart, whoever comes later is unordered with at least one. So
 * only the farthest of the new one's kind is kept, and if room is still short a plain write stays.
 */
static size_t thin_out(const struct races *races, uint64_t *kept, size_t count)
{
    size_t like = 0;
    for (size_t i = 1; i < count; i++) {
        if ((kept[i] ^ kept[0]) & RECORD_KIND)
            continue;
        if (!like) {
            like = i;
            continue;
        }
        if (distance_between(races, kept[0], kept[i]) >
            distance_between(races, kept[0], kept[like]))
            kept[like] = kept[i];
        kept[i--] = kept[--count];
    }
    if (count > PLANES && is_plain_write(kept[PLANES]))
        kept[PLANES - 1] = kept[PLANES];
    return MIN(count, PLANES);
}

/* Whether more accesses like kept[0], by its group and at its stamp, need neither check nor record.
 */
static bool is_settled(const struct visit *visit, const uint64_t *kept, size_t count)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    bool has_like = false;
    for (size_t i = 1; i < count; i++) {
        if (is_conflict(kept[0], kept[i]) &&
            (record_group(races, kept[i]) != watcher->group ||
             record_stamp(races, kept[i]) >= watcher->global_met_at || visit->zone->is_local))
            return false;
        has_like |= !((kept[i] ^ kept[0]) & RECORD_KIND) &&
                    distance_between(races, kept[0], kept[i]) != SAME_SUB_GROUP;
    }
    return has_like;
}

static bool is_same_value(const struct visit *visit, uint64_t old, uint64_t cell,
                          const uint8_t *value)
{
    unsigned shift = visit->zone->granule_shift;
    return value && is_plain_write(old) && !visit->watcher->races->reports_same_value &&
           !memcmp(visit->memory + (cell << shift), value, (size_t)1 << shift);
}

static void visit_busy_cell(const struct visit *visit, uint64_t cell, uint64_t mine,
                            const uint8_t *value)
{
    const struct zone *zone = visit->zone;
    const struct races *races = visit->watcher->races;
    uint8_t *first = zone->cells + cell * zone->record_bytes;
    uint64_t kept[PLANES + 1] = {mine}, old = RECORD_HAS_MORE, item = record_item(races, mine);
    size_t count = 1;
    bool is_reported = false;
    for (size_t plane = 0; old & RECORD_HAS_MORE; plane++) {
        old = load_record(first + plane * zone->plane_bytes, zone->record_bytes);
        if (old < visit->floor)
            continue;
        bool is_ordered = watcher_is_ordered(visit->watcher, old, item, zone->is_local);
        if (!is_ordered && !is_reported && is_conflict(old, mine) &&
            !is_same_value(visit, old, cell, value)) {
            report(visit, old, mine, cell);
            is_reported = true;
        }
        if (!is_ordered || !covers(mine, old))
            kept[count++] = old & ~(uint64_t)(RECORD_HAS_MORE | RECORD_SETTLED);
    }
    count = thin_out(races, kept, count);
    kept[0] |= is_settled(visit, kept, count) ? RECORD_SETTLED : 0U;
    for (size_t plane = 0; plane < count; plane++)
        store_record(first + plane * zone->plane_bytes, zone->record_bytes,
                     kept[plane] | (plane + 1 < count ? RECORD_HAS_MORE : 0U));
}

/* ---- The usual cases ---- */

static void unlock(struct visit *visit)
{
    if (visit->lock)
        atomic_store_explicit(visit->lock, false, memory_order_release);
    visit->lock = NULL;
}

static void lock_stripe(struct visit *visit, uint64_t stripe)
{
    enum { SPINS_BEFORE_YIELD = 200 };
    unlock(visit);
    visit->lock = (atomic_bool *)(visit->zone->cells + PLANES * visit->zone->plane_bytes) + stripe;
    while (atomic_exchange_explicit(visit->lock, true, memory_order_acquire))
        for (unsigned i = 0; atomic_load_explicit(visit->lock, memory_order_relaxed); i++)
            if (i > SPINS_BEFORE_YIELD)
                sched_yield();
}

/* What the loop over the lanes needs, where stores to cells cannot be taken to change it. */
struct shape {
    uint8_t *cells, *memory;
    uint64_t record_bytes, granule_bytes, floor;
    uint64_t one_item, one_stamp; /* the lowest bits of those fields */
    bool is_store, needs_lock;
};

/* A store's value is written here already, so that whoever comes next can compare theirs with it,
 * be that another lane of this vector or another thread. */
ALWAYS_INLINE void visit_cell(struct visit *visit, const struct shape *shape, uint64_t *stripe,
                              uint64_t cell, uint64_t mine, const uint8_t *value)
{
    if (shape->needs_lock && cell >> LOCK_CELLS_SHIFT != *stripe)
        lock_stripe(visit, *stripe = cell >> LOCK_CELLS_SHIFT);
    uint8_t *place = shape->cells + cell * shape->record_bytes;
    uint64_t old = load_record(place, shape->record_bytes), difference = old ^ mine;
    bool is_own = difference < shape->one_item && !(old & RECORD_HAS_MORE);
    if (old < shape->floor || (shape->is_store && is_own))
        store_record(place, shape->record_bytes, mine);
    else if (is_own ? !covers(old, mine)
                    : difference >= shape->one_stamp ||
                          (difference & (RECORD_KIND | RECORD_SETTLED)) != RECORD_SETTLED)
        visit_busy_cell(visit, cell, mine, shape->is_store ? value : NULL);
    if (shape->is_store)
        memcpy(shape->memory + cell * shape->granule_bytes, value, shape->granule_bytes);
}

/* Of the access in lane 0. */
ALWAYS_INLINE uint64_t first_record(const struct watcher *watcher, uint64_t site_number,
                                    const struct abi_site *site)
{
    return watcher->now | watcher_first_item(watcher) << watcher->races->item_shift |
           site_number << RECORD_SITE_SHIFT | site->detail;
}

static const uint8_t *value_of_lane(const struct abi_frame *frame, const struct abi_site *site,
                                    uint64_t lane, uint8_t *room)
{
    uint64_t bytes = site->component_bytes;
    if (site->component_count == 1 || site->width == 1)
        return frame->data + lane * bytes;
    for (uint64_t c = 0; c < site->component_count; c++) {
        const uint8_t *component = frame->data + (c * site->width + lane) * bytes;
        if (bytes == sizeof(uint32_t))
            memcpy(room + c * sizeof(uint32_t), component, sizeof(uint32_t));
        else
            memcpy(room + c * bytes, component, bytes);
    }
    return room;
}

/* An access that is out of bounds or misaligned is left to the check of that kind. `word_bytes` is
 * the size of a scalar that is exactly one granule, or 0 for any access at all. */
ALWAYS_INLINE void visit_lanes(struct visit *visit, uint64_t site_number, uint64_t lanes,
                               uint64_t word_bytes, bool is_store, bool needs_lock)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    const struct abi_frame *frame = &watcher->worker->frame;
    const struct launch_object *object = &races->launch->objects[visit->object];
    const struct abi_site *site = visit->site;
    unsigned shift =
        word_bytes ? (unsigned)__builtin_ctzll(word_bytes) : visit->zone->granule_shift;
    const struct shape shape = {visit->zone->cells,
                                visit->memory,
                                word_bytes > 1 ? sizeof(uint64_t) : visit->zone->record_bytes,
                                UINT64_C(1) << shift,
                                visit->floor,
                                UINT64_C(1) << races->item_shift,
                                UINT64_C(1) << races->stamp_shift,
                                is_store,
                                needs_lock};
    uint64_t bytes = word_bytes ? word_bytes : site->component_bytes * site->component_count,
             size_bytes = object->memory.size_bytes, entry_bytes = object->entry_bytes,
             limit = bytes > size_bytes ? 0 : size_bytes - bytes + 1,
             first_cell = visit->zone->start_bytes >> shift, stripe = UINT64_MAX,
             index_mask = site->width > 1 ? UINT64_MAX : 0;
    uint64_t first = first_record(watcher, site_number, site);
    for (; lanes; lanes &= lanes - 1) {
        uint64_t lane = (uint64_t)__builtin_ctzll(lanes), index = lane & index_mask,
                 offset = frame->offsets[index] + entry_bytes;
        if (offset >= limit || (offset & (shape.granule_bytes - 1)))
            continue;
        uint8_t room[ABI_MAX_ACCESS_BYTES];
        const uint8_t *value = word_bytes || !is_store ? frame->data + index * word_bytes
                                                       : value_of_lane(frame, site, index, room);
        for (uint64_t done = 0; done < bytes; done += shape.granule_bytes)
            visit_cell(visit, &shape, &stripe, first_cell + ((offset + done) >> shift),
                       first + lane * shape.one_item, value + done);
    }
    if (needs_lock)
        unlock(visit);
}

/* Each combination gets a loop of its own. */
ALWAYS_INLINE void visit_lanes_of(struct visit *visit, uint64_t site, uint64_t lanes,
                                  uint64_t word_bytes)
{
    bool is_store = visit->site->detail == WATCH_WRITES,
         needs_lock = !visit->zone->is_local && visit->watcher->races->has_threads;
    if (is_store && needs_lock)
        visit_lanes(visit, site, lanes, word_bytes, true, true);
    else if (is_store)
        visit_lanes(visit, site, lanes, word_bytes, true, false);
    else if (needs_lock)
        visit_lanes(visit, site, lanes, word_bytes, false, true);
    else
        visit_lanes(visit, site, lanes, word_bytes, false, false);
}

static __attribute__((noinline)) void visit_thoroughly(struct watcher *watcher, uint64_t site,
                                                       uint64_t object, uint64_t lanes,
                                                       uint64_t floor)
{
    const struct worker *worker = watcher->worker;
    const struct zone *zone = &watcher->zones[object];
    struct visit visit = {.watcher = watcher,
                          .zone = zone,
                          .site = &worker->launch->code->sites[site],
                          .object = object,
                          .memory = worker->frame.bounds[object].base -
                                    worker->launch->objects[object].entry_bytes - zone->start_bytes,
                          .floor = floor};
    if (visit.site->component_count == 1 && visit.site->component_bytes == sizeof(uint32_t) &&
        UINT64_C(1) << zone->granule_shift == sizeof(uint32_t))
        visit_lanes_of(&visit, site, lanes, sizeof(uint32_t));
    else
        visit_lanes_of(&visit, site, lanes, 0);
}

/* For accesses of one granule of local memory. It stops at the first cell that another work-item
 * has been to since the last barrier, and returns the lanes that are left. */
ALWAYS_INLINE uint64_t visit_quickly(const struct watcher *watcher, const struct zone *zone,
                                     uint64_t cell_count, uint64_t first, uint64_t lanes,
                                     uint64_t floor)
{
    const uint64_t *offsets = watcher->worker->frame.offsets;
    uint64_t *cells = (uint64_t *)zone->cells, one_item = UINT64_C(1) << watcher->races->item_shift;
    unsigned shift = zone->granule_shift;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t lane = (uint64_t)__builtin_ctzll(lanes), mine = first + lane * one_item;
        /* Rotated, so that a misaligned offset is out of range too. */
        uint64_t cell = offsets[lane] >> shift | offsets[lane] << (-shift & 63);
        if (cell >= cell_count)
            continue;
        uint64_t old = cells[cell];
        if (old >= floor &&
            ((old ^ mine) >= one_item || (old & RECORD_HAS_MORE) || !is_plain_write(mine)))
            break;
        cells[cell] = mine;
    }
    return lanes;
}

void shadow_host_watch(struct abi_frame *frame, uint64_t site_number, uint64_t object,
                       uint64_t lanes)
{
    const struct worker *worker = worker_of(frame);
    struct watcher *watcher = worker->watcher;
    const struct zone *zone = &watcher->zones[object];
    if (!zone->cells || watcher->is_exhausted)
        return;
    const struct abi_site *site = &worker->launch->code->sites[site_number];
    uint64_t floor = zone->is_local ? watcher->local_floor : 1;
    if (zone->is_local && site->width > 1 &&
        site->component_bytes * site->component_count == UINT64_C(1) << zone->granule_shift) {
        uint64_t left =
            visit_quickly(watcher, zone, frame->bounds[object].read_bytes >> zone->granule_shift,
                          first_record(watcher, site_number, site), lanes, floor);
        if (!left)
            return;
        /* The lanes of a store go again, so that the later ones can compare their values. */
        lanes = site->detail == WATCH_WRITES ? lanes : left;
    }
    visit_thoroughly(watcher, site_number, object, lanes, floor);
}
