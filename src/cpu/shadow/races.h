/* The data-race check.
 *
 * Watched memory is cut into cells, each with a few records of accesses to it, newest first. A
 * record tells who made the access, where in the source, and at what stamp. A work-group's stamp
 * goes up at each event that can order accesses, so whether an earlier access is ordered before
 * this one follows from the program, and not from how the threads happened to run.
 *
 * Mostly neighbouring work-items access neighbouring elements, and nobody else does. So eight cells
 * of a buffer start as a row with one record for all, and get their own only when that no longer
 * describes them.
 */
#ifndef BELAY_CPU_SHADOW_RACES_H
#define BELAY_CPU_SHADOW_RACES_H

#include <string.h>

#include "cpu/run.h"
#include "program/race_record.h"

enum {
    WORD_SHIFT = 2, /* the smallest cell of a buffer */
    ROW_CELLS_SHIFT = 3,
    STRIPE_ROWS_SHIFT = 6,
    PLANES = 3,
    MAX_PLANES = PLANES << WORD_SHIFT,
};

/* The record is that of the lowest granule in the set, and each next granule is the next
 * work-item's. With RECORD_HAS_MORE the cells have their own records, in the numbered block. */
struct __attribute__((packed, aligned(4))) row {
    uint64_t record;
    union {
        uint32_t granules, block;
    };
};

/* Stripes do not share locks, or a thread that is descheduled would hold up those that work
 * elsewhere. */
struct stripe {
    atomic_bool is_locked;
    bool is_saved; /* in the zone's copy */
    uint8_t spare_blocks;
    uint32_t next_block;
};

/* The shadow of one object. Objects that overlap share all but `start_bytes`. A granule is what all
 * accesses are made of. A cell is a granule or, if those are smaller in a buffer, a word. */
struct zone {
    uint8_t *cells; /* plane after plane; NULL if the object is not watched */
    uint64_t plane_bytes, record_bytes;
    unsigned planes, granule_shift, cell_shift;
    bool is_local, may_be_read;
    uint64_t owner; /* the object that starts it; 0 if there is no zone */
    uint64_t size_bytes;
    uint64_t start_bytes; /* of the object, from the first granule */
    /* Not for local memory, whose cells are all there and in order. */
    struct row *rows;
    struct stripe *stripes;
    _Atomic uint32_t *used_blocks;
    uint8_t *copy; /* of what it held before the launch, if there may be a replay */
};

/* A set of atomic objects, ended by 0. One that is full stands for all. */
struct places {
    _Atomic uint32_t items[8];
};

struct races {
    const struct launch *launch;
    const struct abi_site **sites; /* by watch number */
    unsigned item_shift, role_shift, stamp_shift, group_shift;
    uint64_t max_stamp;
    uint64_t items, item_strides[3]; /* of a work-group of the enqueued size */
    uint64_t sub_group_width;
    bool has_threads, has_ordering_atomics, reports_same_value;
    struct zone *zones; /* by object; local ones get their memory from each worker */
    uint8_t *memory, *copies;
    size_t memory_bytes, copies_bytes, local_memory_bytes;
    struct releases *releases; /* if it has ordering atomics */

    /* For replay.c. */
    atomic_bool has_race_between_groups;
    atomic_uint watchers;
    _Atomic uint64_t visits;
    uint64_t max_visits; /* after which the launch is cancelled */
};

struct item_state {
    /* Of the last sub-group barrier that it took part in: with any flags, and for each space. */
    uint32_t met_at, local_met_at, global_met_at;
    /* Of its last releasing fence: of any scope, and of one beyond the work-group. */
    uint32_t fenced_at, widely_fenced_at;
    uint8_t full_fences;    /* SYNC_ACQUIRE if it made one that does both, and maybe SYNC_NARROW */
    struct places acquired; /* what was released through these is ordered before it */
    struct places seen;     /* by relaxed atomics, for a fence to acquire */
};

/* One worker's view, in the work-group that it is running. Its frame's `recording` has more. */
struct watcher {
    struct races *races;
    struct worker *worker;
    struct zone *zones;
    uint8_t *local_memory;
    uint64_t group, stamp, visits;
    bool is_exhausted; /* the group has run out of stamps, and is no longer watched */
    /* The stamps of the last barrier: with any flags, for each space, and the last that
     * followed a fence. */
    uint64_t met_at, local_met_at, global_met_at, fenced_met_at;
    uint32_t published[2]; /* the places through which those fences have released since */
    const struct abi_site *barrier;
    bool has_fenced, has_item_states;
    struct places acquired, acquired_by_any; /* up to the last barrier, and up to now */
    struct item_state *items;                /* NULL if only barriers order the kernel's accesses */
    uint8_t values[ABI_MAX_LANES * ABI_MAX_ACCESS_BYTES]; /* of a store, lane after lane */
};

/* One call from the kernel: the accesses of some lanes at one site. */
struct visit {
    struct watcher *watcher;
    const struct zone *zone;
    const struct abi_site *site;
    uint64_t object;
    uint8_t *memory;       /* the zone's first granule */
    const uint8_t *values; /* of a plain store, lane after lane; else NULL */
    uint64_t floor;        /* a record below it is none, or is ordered before all that may come */
    struct stripe *held;   /* or NULL */
};

/* races.c. The first of each pair is NULL when memory runs out, and the second accepts that. */
struct races *races_create(const struct launch *launch, bool has_threads);
void races_destroy(struct races *races);
struct watcher *watcher_create(struct races *races, struct worker *worker);
void watcher_destroy(struct watcher *watcher);

/* order.c */
void watcher_start_group(struct watcher *watcher);
void watcher_pass_barrier(struct watcher *watcher, const struct abi_site *barrier);
/* Before `item` makes an atomic access at `offset` in the zone. `events` are enum sync_event. */
void watcher_pass_atomic(const struct visit *visit, uint64_t item, uint64_t offset,
                         uint32_t events);
/* After the atomic accesses of some lanes, if any of them released. */
void watcher_end_release(struct watcher *watcher);
/* Whether the access of `record`, near `offset`, happens before the new one, `mine`. */
bool watcher_is_ordered(const struct visit *visit, uint64_t record, uint64_t offset, uint64_t mine);

/* cells.c. Checks an access against a cell's records and adds its own. `offset` is that of its
 * first byte in the cell, and `value` what it stores there or NULL. */
void cell_visit(const struct visit *visit, uint8_t *cell, uint64_t offset, uint64_t mine,
                const uint8_t *value);
/* Gives a row's record to the block of cells that takes its place. */
void cells_fill(const struct zone *zone, uint8_t *block, struct row row, uint64_t one_item);

/* replay.c. Once the workers have left: makes the races among the launch's faults those that one
 * thread finds. It may replace `*races`, by NULL too. */
void races_replay(struct launch *launch, struct races **races);

/* Records have four to eight bytes. */
static inline uint64_t record_load(const uint8_t *cell, uint64_t record_bytes)
{
    uint64_t whole;
    uint32_t low, high;
    if (__builtin_constant_p(record_bytes) && record_bytes == sizeof whole) {
        memcpy(&whole, cell, sizeof whole);
        return whole;
    }
    memcpy(&low, cell, sizeof low);
    memcpy(&high, cell + record_bytes - sizeof high, sizeof high);
    return low | (uint64_t)high << 8 * (record_bytes - sizeof high);
}

static inline void record_store(uint8_t *cell, uint64_t record_bytes, uint64_t record)
{
    if (__builtin_constant_p(record_bytes) && record_bytes == sizeof record) {
        memcpy(cell, &record, sizeof record);
        return;
    }
    uint32_t low = (uint32_t)record, high = (uint32_t)(record >> 8 * (record_bytes - sizeof high));
    memcpy(cell + record_bytes - sizeof high, &high, sizeof high);
    memcpy(cell, &low, sizeof low);
}

static inline bool record_is_plain_write(uint64_t record)
{
    return (record & RECORD_KIND) == RECORD_WRITES;
}

static inline bool records_conflict(uint64_t one, uint64_t other)
{
    return (one & other & RECORD_BYTES) && ((one | other) & RECORD_WRITES) &&
           !(one & other & RECORD_ATOMIC);
}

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
    return record_field(record, races->item_shift, races->role_shift);
}

static inline const struct abi_site *record_site(const struct races *races, uint64_t record)
{
    return races->sites[record_field(record, RECORD_SITE_SHIFT, races->item_shift)];
}

static inline unsigned zone_stripe_shift(const struct zone *zone)
{
    return zone->cell_shift + ROW_CELLS_SHIFT + STRIPE_ROWS_SHIFT;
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
    return item - item % races->sub_group_width;
}

#endif
