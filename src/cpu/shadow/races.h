/* The data-race check.
 *
 * Each granule of watched memory has a cell: up to three records of accesses to it, newest first. A
 * record tells who made the access, where in the source, and at what stamp. A work-group's stamp
 * goes up at each event that can order accesses, so whether an earlier access is ordered before
 * this one follows from the program, and not from how the threads happened to run. */
#ifndef BELAY_CPU_SHADOW_RACES_H
#define BELAY_CPU_SHADOW_RACES_H

#include "cpu/run.h"

/* A record is, from the top: work-group + 1, stamp, work-item in the group, site, and these. */
enum {
    RECORD_WRITES = WATCH_WRITES,
    RECORD_ATOMIC = WATCH_ATOMIC,
    RECORD_KIND = RECORD_WRITES | RECORD_ATOMIC,
    RECORD_HAS_MORE = 1 << 2, /* the next plane has a record of this cell too */
    RECORD_SETTLED = 1 << 3,  /* another like it, of this group and stamp, can tell nothing new */
    RECORD_SITE_SHIFT = 4,
};

enum {
    PLANES = 3,
    LOCK_CELLS_SHIFT = 9,
    PACKED_RECORD_BYTES = 7, /* where granules are bytes; with its tag a byte then costs eight */
};

/* The cells of one object, plane after plane, and then a lock for each stripe of cells. Stripes do
 * not share locks, or a thread that is descheduled would hold up those that work elsewhere. Objects
 * that overlap share a zone. */
struct zone {
    uint8_t *cells; /* NULL if the object is not watched */
    uint64_t plane_bytes, record_bytes;
    uint64_t start_bytes; /* of the object, from the first granule */
    unsigned granule_shift;
    bool is_local;
};

/* The stamps below which a work-group's accesses have been released to others. */
struct releases {
    _Atomic uint32_t by_all;
    _Atomic uint32_t by_item[];
};

struct races {
    const struct launch *launch;
    unsigned item_shift, stamp_shift, group_shift;
    uint64_t max_stamp;
    uint64_t items, item_strides[3]; /* of a work-group of the enqueued size */
    uint64_t sub_group_width;
    bool has_threads, reports_same_value;
    struct zone *zones; /* by object; local ones get their cells from each worker */
    uint8_t *cells;
    size_t cells_bytes, local_cells_bytes;
    struct releases *_Atomic *releases; /* by work-group; NULL if it has made none */
    atomic_bool has_releases, has_lost_release;
};

struct item_state {
    /* Of the last sub-group barrier that it took part in: with any flags, and for each space. */
    uint32_t met_at, local_met_at, global_met_at;
    bool has_acquired, has_fenced, has_used_atomic;
};

/* One worker's view, in the work-group that it is running. */
struct watcher {
    struct races *races;
    struct worker *worker;
    struct zone *zones;
    uint8_t *local_cells;
    uint64_t group, stamp;
    uint64_t now;      /* the top of a record that is made now */
    bool is_exhausted; /* the group has run out of stamps, and is no longer watched */
    /* The stamps of the last barrier: with any flags, and for each space. */
    uint64_t met_at, local_met_at, global_met_at;
    /* A record of local memory below this is from before a barrier, or from an earlier group. A
     * worker runs its groups in ascending order, so local cells need no clearing between them. */
    uint64_t local_floor;
    const struct abi_site *barrier;
    bool has_acquired, has_item_acquired, has_item_states;
    struct item_state *items;
};

/* races.c. The first of each pair is NULL when memory runs out, and the second accepts that. */
struct races *races_create(const struct launch *launch);
void races_destroy(struct races *races);
struct watcher *watcher_create(struct races *races, struct worker *worker);
void watcher_destroy(struct watcher *watcher);

/* order.c */
void watcher_start_group(struct watcher *watcher);
void watcher_pass_barrier(struct watcher *watcher, const struct abi_site *barrier);
/* Whether the access of `record` happens before what `item` of this group does now. */
bool watcher_is_ordered(const struct watcher *watcher, uint64_t record, uint64_t item,
                        bool is_local);

static inline uint64_t record_group(const struct races *races, uint64_t record)
{
    return (record >> races->group_shift) - 1;
}

static inline uint64_t record_field(uint64_t record, unsigned from_bit, unsigned to_bit)
{
    return (record & ((UINT64_C(1) << to_bit) - 1)) >> from_bit;
}

static inline uint64_t record_stamp(const struct races *races, uint64_t record)
{
    return record_field(record, races->stamp_shift, races->group_shift);
}

static inline uint64_t record_item(const struct races *races, uint64_t record)
{
    return record_field(record, races->item_shift, races->stamp_shift);
}

/* The work-item in lane 0. Those of the other lanes follow it. */
static inline uint64_t watcher_first_item(const struct watcher *watcher)
{
    const uint64_t *id = watcher->worker->frame.local_id, *strides = watcher->races->item_strides;
    return id[0] * strides[0] + id[1] * strides[1] + id[2] * strides[2];
}

/* The first work-item of an item's sub-group. */
static inline uint64_t sub_group_of(const struct races *races, uint64_t item)
{
    return item - item % races->launch->request.local_size[0] % races->sub_group_width;
}

#endif
