/* Takes each access to its rows or cells, and deals with the usual cases there. */
#include <sched.h>

#include "cpu/shadow/gaps.h"
#include "cpu/shadow/races.h"
#include "cpu/shadow/shadow.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* ---- Stripes ---- */

static void unlock(struct visit *visit)
{
    if (visit->held)
        atomic_store_explicit(&visit->held->is_locked, false, memory_order_release);
    visit->held = NULL;
}

static __attribute__((noinline)) void lock_stripe(struct visit *visit, struct stripe *stripe)
{
    enum { SPINS_BEFORE_YIELD = 200 };
    const struct zone *zone = visit->zone;
    unlock(visit);
    visit->held = stripe;
    while (atomic_exchange_explicit(&stripe->is_locked, true, memory_order_acquire))
        for (unsigned i = 0; atomic_load_explicit(&stripe->is_locked, memory_order_relaxed); i++)
            if (i > SPINS_BEFORE_YIELD)
                sched_yield();
    if (stripe->is_saved || !zone->may_be_read || !(visit->site->detail & WATCH_WRITES))
        return;
    uint64_t start = (uint64_t)(stripe - zone->stripes) << zone_stripe_shift(zone);
    memcpy(zone->copy + start, visit->memory + start,
           MIN(zone->size_bytes - start, UINT64_C(1) << zone_stripe_shift(zone)));
    stripe->is_saved = true;
}

/* Locks the row's stripe if several threads share the zone, which is exactly when it has a copy. */
ALWAYS_INLINE struct row *hold_row(struct visit *visit, uint64_t number)
{
    const struct zone *zone = visit->zone;
    if (zone->copy && &zone->stripes[number >> STRIPE_ROWS_SHIFT] != visit->held)
        lock_stripe(visit, &zone->stripes[number >> STRIPE_ROWS_SHIFT]);
    return &zone->rows[number];
}

/* ---- Rows ---- */

/* Blocks are handed out from one end, so that the rest of the planes take no memory. */
static uint32_t take_block(const struct zone *zone, uint64_t row_number)
{
    enum { BLOCKS_AT_A_TIME = 8 };
    struct stripe *stripe = &zone->stripes[row_number >> STRIPE_ROWS_SHIFT];
    if (!stripe->spare_blocks) {
        stripe->next_block =
            atomic_fetch_add_explicit(zone->used_blocks, BLOCKS_AT_A_TIME, memory_order_relaxed);
        stripe->spare_blocks = BLOCKS_AT_A_TIME;
    }
    stripe->spare_blocks--;
    return stripe->next_block++;
}

static __attribute__((noinline)) void open_row(const struct visit *visit, struct row *row)
{
    const struct zone *zone = visit->zone;
    uint32_t block = take_block(zone, (uint64_t)(row - zone->rows));
    if (row->record)
        cells_fill(zone, zone->cells + ((uint64_t)block << ROW_CELLS_SHIFT) * zone->record_bytes,
                   *row, UINT64_C(1) << visit->watcher->races->item_shift);
    *row = (struct row){RECORD_HAS_MORE, {block}};
}

/* Neighbouring lanes that access neighbouring granules of one row. */
struct run {
    uint64_t record; /* of the first */
    uint32_t granules;
    uint8_t *memory;
    const uint8_t *values; /* or NULL */
    size_t size_bytes;
};

/* False if one record cannot stand for the row's accesses and these too. */
ALWAYS_INLINE bool join_row(struct row *row, const struct run *run, uint64_t one_item)
{
    int ahead = __builtin_ctz(run->granules) - __builtin_ctz(row->granules);
    uint64_t old = row->record + (uint64_t)ahead * one_item;
    if (old == run->record && !(run->values && (run->granules & row->granules))) {
        row->record = MIN(row->record, run->record);
        row->granules |= run->granules;
        return true;
    }
    if ((old ^ run->record) >= one_item || (run->granules & ~row->granules))
        return false;
    if (!run->values && (!(old & RECORD_WRITES) || (old & RECORD_STRICT)))
        return true;
    if (run->granules != row->granules)
        return false;
    if (!run->values || !(old & RECORD_WRITES) || (old & RECORD_STRICT)) {
        row->record = (run->values ? run->record : old) | RECORD_STRICT;
        return true;
    }
    return !memcmp(run->memory, run->values, run->size_bytes);
}

ALWAYS_INLINE void copy_values(uint8_t *to, const uint8_t *from, size_t size_bytes)
{
    enum { USUAL_ROW_BYTES = 32 };
    if (size_bytes == USUAL_ROW_BYTES)
        memcpy(to, from, USUAL_ROW_BYTES);
    else if (size_bytes == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size_bytes == 1)
        *to = *from;
    else
        memcpy(to, from, size_bytes);
}

/* For `count` lanes from `lane` on, which access one granule each from `granule` on. Returns those
 * that must go to the cells. A store's value is written here already, so that whoever comes next
 * can compare theirs with it, be that another lane of this vector or another thread. */
ALWAYS_INLINE uint64_t visit_rows(struct visit *visit, uint64_t first_record, uint64_t lane,
                                  uint64_t count, uint64_t granule)
{
    const struct zone *zone = visit->zone;
    unsigned shift = zone->granule_shift, row_shift = zone->cell_shift - shift + ROW_CELLS_SHIFT;
    uint64_t one_item = UINT64_C(1) << visit->watcher->races->item_shift, left = 0;
    while (count) {
        uint64_t within = granule & ((UINT64_C(1) << row_shift) - 1),
                 taken = MIN(count, (UINT64_C(1) << row_shift) - within),
                 ones = (UINT64_C(1) << taken) - 1;
        struct row *row = hold_row(visit, granule >> row_shift);
        struct run run = {first_record + lane * one_item, (uint32_t)(ones << within),
                          visit->memory + (granule << shift),
                          visit->values ? visit->values + (lane << shift) : NULL, taken << shift};
        bool is_taken = !row->record;
        if (is_taken)
            *row = (struct row){run.record, {run.granules}};
        else
            is_taken = !(row->record & RECORD_HAS_MORE) && join_row(row, &run, one_item);
        if (!is_taken)
            left |= ones << lane;
        else if (run.values)
            copy_values(run.memory, run.values, run.size_bytes);
        lane += taken;
        granule += taken;
        count -= taken;
    }
    return left;
}

/* ---- Cells ---- */

/* A local copy of what the loop over the lanes needs. The C compiler would have to reload the
 * originals after each store to a cell, which might alias them. */
struct shape {
    struct row *rows;
    uint64_t stripe; /* the last that was held */
    uint8_t *cells, *memory;
    uint64_t record_bytes, floor;
    uint64_t one_item, one_stamp; /* the lowest bits of those fields */
    unsigned cell_shift;
    bool is_local, is_store;
};

/* Whether the cell's first record makes the access no news, or can be replaced by it. */
ALWAYS_INLINE bool visit_quickly(const struct shape *shape, uint8_t *cell, uint64_t mine)
{
    uint64_t old = record_load(cell, shape->record_bytes), difference = old ^ mine;
    if (old >= shape->floor) {
        if (difference >= shape->one_item || (difference & (RECORD_BYTES | RECORD_HAS_MORE)))
            return !shape->is_store && difference < shape->one_stamp &&
                   (difference & (RECORD_KIND | RECORD_SETTLED | RECORD_BYTES)) == RECORD_SETTLED;
        if (shape->is_store && record_is_plain_write(old) && !(old & RECORD_STRICT))
            return false;
        if (!shape->is_store && !record_is_plain_write(old))
            return !(difference & RECORD_KIND);
        mine = (shape->is_store ? mine : old) | RECORD_STRICT;
    }
    record_store(cell, shape->record_bytes, mine);
    return true;
}

/* For as much of an access as lies in one cell. */
ALWAYS_INLINE void visit_cell(struct visit *visit, struct shape *shape, uint64_t offset,
                              uint64_t size_bytes, uint64_t mine, const uint8_t *value)
{
    uint64_t number = offset >> shape->cell_shift;
    if (!shape->is_local) {
        uint64_t row_number = number >> ROW_CELLS_SHIFT;
        if (row_number >> STRIPE_ROWS_SHIFT != shape->stripe) {
            shape->stripe = row_number >> STRIPE_ROWS_SHIFT;
            hold_row(visit, row_number);
        }
        struct row *row = &shape->rows[row_number];
        if (__builtin_expect(row->record != RECORD_HAS_MORE, false))
            open_row(visit, row);
        number = (uint64_t)row->block << ROW_CELLS_SHIFT | (number & ((1U << ROW_CELLS_SHIFT) - 1));
    }
    uint8_t *cell = shape->cells + number * shape->record_bytes;
    if (__builtin_expect(!visit_quickly(shape, cell, mine), false))
        cell_visit(visit, cell, offset, mine, shape->is_store ? value : NULL);
    if (shape->is_store)
        copy_values(shape->memory + offset, value, size_bytes);
}

ALWAYS_INLINE void visit_cells(struct visit *visit, struct shape *shape, uint64_t offset,
                               uint64_t size_bytes, uint64_t mine, const uint8_t *value)
{
    uint64_t cell_bytes = UINT64_C(1) << shape->cell_shift;
    for (uint64_t done = 0, taken; done < size_bytes; done += taken) {
        uint64_t within = (offset + done) & (cell_bytes - 1);
        taken = MIN(size_bytes - done, cell_bytes - within);
        uint64_t bytes = taken < cell_bytes ? ((1U << taken) - 1) << (within + RECORD_BYTES_SHIFT)
                                            : (unsigned)RECORD_BYTES;
        visit_cell(visit, shape, offset + done, taken, (mine & ~(uint64_t)RECORD_BYTES) | bytes,
                   value + done);
    }
}

/* ---- Lanes ---- */

/* What turns a lane's offset into one in the zone. An access that is out of bounds or misaligned is
 * left to the check of that kind. */
struct bounds {
    uint64_t entry_bytes, limit, start_bytes, misalignment;
};

ALWAYS_INLINE bool find_offset(const struct bounds *bounds, uint64_t given, uint64_t *offset)
{
    given += bounds->entry_bytes;
    *offset = given + bounds->start_bytes;
    return given < bounds->limit && !(given & bounds->misalignment);
}

/* `cell_bytes` is 0 unless accesses, granules and cells all have that size. */
ALWAYS_INLINE void visit_each_lane(struct visit *visit, struct bounds bounds, uint64_t first_record,
                                   uint64_t lanes, unsigned cell_bytes, bool is_local,
                                   bool is_store)
{
    const struct abi_site *site = visit->site;
    const struct zone *zone = visit->zone;
    const struct races *races = visit->watcher->races;
    const struct abi_frame *frame = &visit->watcher->worker->frame;
    struct shape shape = {zone->rows,
                          UINT64_MAX,
                          zone->cells,
                          visit->memory,
                          is_local ? sizeof(uint64_t) : zone->record_bytes,
                          visit->floor,
                          UINT64_C(1) << races->item_shift,
                          UINT64_C(1) << races->stamp_shift,
                          cell_bytes ? (unsigned)__builtin_ctz(cell_bytes) : zone->cell_shift,
                          is_local,
                          is_store};
    const uint8_t *values = is_store ? visit->values : frame->data;
    uint64_t bytes = cell_bytes ? cell_bytes : site->component_bytes * site->component_count,
             index_mask = site->width > 1 ? UINT64_MAX : 0, offset;
    if (is_local)
        bounds.entry_bytes = bounds.start_bytes = 0;
    if (cell_bytes)
        bounds.misalignment = cell_bytes - 1;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t lane = (uint64_t)__builtin_ctzll(lanes), index = lane & index_mask,
                 mine = first_record + lane * shape.one_item;
        if (!find_offset(&bounds, frame->offsets[index], &offset))
            continue;
        if (cell_bytes)
            visit_cell(visit, &shape, offset, bytes, mine, values + index * bytes);
        else
            visit_cells(visit, &shape, offset, bytes, mine, values + index * bytes);
    }
}

typedef void lane_loop(struct visit *visit, const struct bounds *bounds, uint64_t first_record,
                       uint64_t lanes);

/* Each combination gets a loop of its own. */
#define LANE_LOOP(name, cell_bytes, is_local, is_store)                                            \
    static void name(struct visit *visit, const struct bounds *bounds, uint64_t first_record,      \
                     uint64_t lanes)                                                               \
    {                                                                                              \
        visit_each_lane(visit, *bounds, first_record, lanes, cell_bytes, is_local, is_store);      \
    }
#define LANE_LOOPS(cell_bytes)                                                                     \
    LANE_LOOP(read_global_##cell_bytes, cell_bytes, false, false)                                  \
    LANE_LOOP(store_global_##cell_bytes, cell_bytes, false, true)                                  \
    LANE_LOOP(read_local_##cell_bytes, cell_bytes, true, false)                                    \
    LANE_LOOP(store_local_##cell_bytes, cell_bytes, true, true)
LANE_LOOPS(0)
LANE_LOOPS(4)
LANE_LOOPS(8)

ALWAYS_INLINE void visit_lanes(struct visit *visit, const struct bounds *bounds,
                               uint64_t first_record, uint64_t lanes)
{
    static lane_loop *const loops[][2][2] = {
        {{read_global_0, store_global_0}, {read_local_0, store_local_0}},
        {{read_global_4, store_global_4}, {read_local_4, store_local_4}},
        {{read_global_8, store_global_8}, {read_local_8, store_local_8}}};
    uint64_t bytes = visit->site->component_bytes * visit->site->component_count,
             words = bytes == bounds->misalignment + 1 ? bytes >> WORD_SHIFT : 0;
    loops[words < COUNT(loops) ? words : 0][visit->zone->is_local][visit->values != NULL](
        visit, bounds, first_record, lanes);
}

/* Returns the lanes that must go to the cells: all, unless they access one granule after another.
 */
ALWAYS_INLINE uint64_t visit_as_run(struct visit *visit, const struct bounds *bounds,
                                    uint64_t first_record, uint64_t lanes)
{
    const struct abi_site *site = visit->site;
    const uint64_t *offsets = visit->watcher->worker->frame.offsets;
    uint64_t lane = (uint64_t)__builtin_ctzll(lanes),
             count = 64 - (uint64_t)__builtin_clzll(lanes) - lane, offset, last;
    uint64_t bytes = bounds->misalignment + 1, uneven = (lanes >> lane) & ((lanes >> lane) + 1);
    if (site->component_bytes * site->component_count != bytes || (site->width == 1 && lanes != 1))
        return lanes;
    if (uneven || !find_offset(bounds, offsets[lane], &offset) ||
        !find_offset(bounds, offsets[lane + count - 1], &last) ||
        last - offset != (count - 1) * bytes)
        return lanes;
    for (uint64_t i = lane + 1, wanted = offsets[lane]; i < lane + count; i++)
        uneven |= offsets[i] ^ (wanted += bytes);
    if (uneven)
        return lanes;
    return visit_rows(visit, first_record, lane, count, offset >> visit->zone->granule_shift);
}

ALWAYS_INLINE void interleave(uint8_t *to, const uint8_t *from, uint64_t width, uint64_t count,
                              uint64_t bytes)
{
    for (uint64_t lane = 0; lane < width; lane++)
        for (uint64_t c = 0; c < count; c++)
            copy_values(to + (lane * count + c) * bytes, from + (c * width + lane) * bytes, bytes);
}

static __attribute__((noinline)) const uint8_t *gather_values(struct watcher *watcher,
                                                              const struct abi_site *site)
{
    const uint8_t *data = watcher->worker->frame.data;
    if (site->component_bytes != sizeof(uint32_t))
        interleave(watcher->values, data, site->width, site->component_count,
                   site->component_bytes);
    else if (site->component_count == 2)
        interleave(watcher->values, data, site->width, 2, sizeof(uint32_t));
    else
        interleave(watcher->values, data, site->width, site->component_count, sizeof(uint32_t));
    return watcher->values;
}

/* Lane after lane; NULL unless it is a plain store. */
ALWAYS_INLINE const uint8_t *values_of(struct worker *worker, const struct abi_site *site)
{
    if (site->detail != WATCH_WRITES)
        return NULL;
    return site->component_count == 1 || site->width == 1 ? worker->frame.data
                                                          : gather_values(worker->watcher, site);
}

ALWAYS_INLINE uint64_t first_record_of(const struct abi_frame *frame, const struct abi_site *site)
{
    const uint64_t *id = frame->local_id, *steps = frame->recording.item_steps;
    return frame->recording.now | record_of_site(site) |
           (id[0] * steps[0] + id[1] * steps[1] + id[2] * steps[2]);
}

/* The host hears of a release before it happens, or another thread could see it first. */
static __attribute__((noinline)) void visit_ordering_atomic(struct visit *visit,
                                                            const struct bounds *bounds,
                                                            uint64_t first_record, uint64_t lanes)
{
    struct watcher *watcher = visit->watcher;
    const struct abi_frame *frame = &watcher->worker->frame;
    uint32_t all_events = 0;
    for (uint64_t left = lanes, offset; left; left &= left - 1) {
        uint64_t lane = (uint64_t)__builtin_ctzll(left), index = visit->site->width > 1 ? lane : 0;
        uint32_t events;
        memcpy(&events, frame->data + index * sizeof events, sizeof events);
        all_events |= events;
        if (find_offset(bounds, frame->offsets[index], &offset))
            watcher_pass_atomic(visit, watcher_first_item(watcher) + lane, offset, events);
    }
    if (!watcher->is_exhausted)
        visit_lanes(visit, bounds, first_record, lanes);
    if (all_events & SYNC_RELEASE)
        watcher_end_release(watcher);
}

static __attribute__((noinline)) void watch(struct abi_frame *frame, const struct abi_site *site,
                                            uint64_t number, uint64_t lanes)
{
    const struct worker *worker = worker_of(frame);
    struct watcher *watcher = worker->watcher;
    const struct zone *zone = &watcher->zones[number];
    if (worker->launch->study)
        study_note_access(worker_of(frame), site, number, lanes);
    if (!zone->cells)
        return;
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t bytes = site->component_bytes * site->component_count,
             size_bytes = object->memory.size_bytes;
    struct bounds bounds = {object->entry_bytes, bytes > size_bytes ? 0 : size_bytes - bytes + 1,
                            zone->start_bytes, (UINT64_C(1) << zone->granule_shift) - 1};
    struct visit visit = {.watcher = watcher,
                          .zone = zone,
                          .site = site,
                          .object = number,
                          .memory =
                              frame->bounds[number].base - object->entry_bytes - zone->start_bytes,
                          .floor = zone->is_local ? frame->recording.floor : 1,
                          .values = values_of(worker_of(frame), site)};
    uint64_t first_record = first_record_of(frame, site);
    if (site->is_copy)
        first_record |= (site->detail + 1) << watcher->races->role_shift;
    if (watcher->is_exhausted)
        shadow_add_gap(worker->launch, GAP_STAMPS);
    if (site->may_order) {
        visit_ordering_atomic(&visit, &bounds, first_record, lanes);
    } else if (!watcher->is_exhausted) {
        if (!zone->is_local && !(site->detail & WATCH_ATOMIC))
            lanes = visit_as_run(&visit, &bounds, first_record, lanes);
        if (lanes)
            visit_lanes(&visit, &bounds, first_record, lanes);
    }
    unlock(&visit);
}

/* ---- The short way, for local memory ---- */

/* Takes lanes in order for as long as their cells' first records settle them, and returns the rest.
 * Most accesses to local memory are the first since a barrier, or follow the work-item's own. */
ALWAYS_INLINE uint64_t watch_own_cells(struct worker *worker, const struct abi_site *site,
                                       uint64_t number, uint64_t lanes, uint64_t bytes,
                                       bool is_store)
{
    const struct abi_frame *frame = &worker->frame;
    const struct abi_bounds *object = &frame->bounds[number];
    const uint8_t *values = is_store ? values_of(worker, site) : NULL;
    uint64_t first_record = first_record_of(frame, site), cell_count = object->read_bytes / bytes;
    struct shape shape = {.cells = (uint8_t *)(uintptr_t)object->cells,
                          .memory = object->base,
                          .record_bytes = sizeof(uint64_t),
                          .floor = frame->recording.floor,
                          .one_item = frame->recording.one_item,
                          .one_stamp = UINT64_C(1) << worker->watcher->races->stamp_shift,
                          .is_store = is_store};
    for (; lanes; lanes &= lanes - 1) {
        uint64_t lane = (uint64_t)__builtin_ctzll(lanes), offset = frame->offsets[lane];
        uint64_t cell = offset / bytes | offset << (64 - __builtin_ctzll(bytes)); /* a rotation */
        if (cell >= cell_count || !visit_quickly(&shape, shape.cells + cell * sizeof(uint64_t),
                                                 first_record + lane * shape.one_item))
            break;
        if (is_store)
            memcpy(shape.memory + offset, values + lane * bytes, bytes);
    }
    return lanes;
}

void shadow_host_watch(struct abi_frame *frame, uint64_t site_number, uint64_t number,
                       uint64_t lanes)
{
    struct worker *worker = worker_of(frame);
    if (!worker->watcher)
        return;
    const struct abi_site *site = &worker->launch->code->sites[site_number];
    if (++worker->watcher->visits > worker->watcher->races->max_visits)
        launch_time_out(worker->launch);
    uint64_t bytes = frame->bounds[number].cell_bytes;
    if (bytes == site->component_bytes * site->component_count && site->width > 1 &&
        !site->is_copy && !site->may_order && frame->recording.floor) {
        bool is_store = site->detail == WATCH_WRITES;
        if (bytes == 4)
            lanes = is_store ? watch_own_cells(worker, site, number, lanes, 4, true)
                             : watch_own_cells(worker, site, number, lanes, 4, false);
        else if (bytes == 8)
            lanes = is_store ? watch_own_cells(worker, site, number, lanes, 8, true)
                             : watch_own_cells(worker, site, number, lanes, 8, false);
    }
    if (lanes)
        watch(frame, site, number, lanes);
}
