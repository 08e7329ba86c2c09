/* Checks an access against the records of a cell that others have been to. */
#include "cpu/shadow/races.h"

/* ---- Reports ---- */

static void find_work_item(const struct races *races, uint64_t record, uint64_t global_id[3])
{
    const struct launch *launch = races->launch;
    uint64_t group = record_group(races, record), item = record_item(races, record),
             flat_stride = 1;
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t size = launch->request.local_size[dim], stride = races->item_strides[dim],
                 start = group % launch->group_count[dim] * size;
        if (launch->code->has_flat_groups) { /* one at the edge has no gaps between its rows */
            size = MIN(size, launch->request.global_size[dim] - start);
            stride = flat_stride;
            flat_stride *= size;
        }
        global_id[dim] = launch->request.global_offset[dim] + start + item / stride % size;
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

static void report(const struct visit *visit, uint64_t old, uint64_t mine, uint64_t offset)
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
        .offset = (int64_t)(offset - visit->zone->start_bytes),
        .count = 1,
        .has_work_item = true,
        .is_same_group = is_same_group,
        .idle_barrier =
            is_same_group && record_stamp(races, old) < watcher->met_at ? watcher->barrier : NULL};
    find_work_item(races, is_mine ? mine : old, fault.work_item);
    find_work_item(races, is_mine ? old : mine, fault.other_work_item);
    host_add_fault(watcher->worker, &fault);
}

/* ---- Which records to keep ---- */

static bool is_like(uint64_t one, uint64_t other)
{
    return !((one ^ other) & (RECORD_KIND | RECORD_BYTES));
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

static size_t drop(uint64_t *kept, size_t count, size_t index)
{
    for (size_t i = index + 1; i < count; i++)
        kept[i - 1] = kept[i];
    return count - 1;
}

/* Of two like accesses that are far apart, whoever comes later is unordered with at least one. So
 * only the farthest of the new one's kind is kept. */
static size_t thin_out(const struct races *races, uint64_t *kept, size_t count)
{
    size_t like = 0;
    for (size_t i = 1; i < count; i++) {
        if (!is_like(kept[i], kept[0]))
            continue;
        if (!like) {
            like = i;
            continue;
        }
        if (distance_between(races, kept[0], kept[i]) >
            distance_between(races, kept[0], kept[like]))
            kept[like] = kept[i];
        count = drop(kept, count, i--);
    }
    return count;
}

/* Which record to drop from a full cell. The only record of some byte is worth most, and a plain
 * write is worth more than other accesses. Among those of least worth, the oldest goes. */
static size_t least_missed(const uint64_t *kept, size_t count)
{
    uint64_t once = 0, twice = 0;
    for (size_t i = 0; i < count; i++) {
        twice |= once & kept[i];
        once |= kept[i];
    }
    size_t best = 0;
    for (size_t i = 1, least = SIZE_MAX; i < count; i++) {
        size_t worth = (kept[i] & ~twice & RECORD_BYTES ? 2U : 0U) + record_is_plain_write(kept[i]);
        if (worth <= least) {
            least = worth;
            best = i;
        }
    }
    return best;
}

/* Whether more accesses like kept[0], by its group and at its stamp, need neither check nor record.
 */
static bool is_settled(const struct visit *visit, const uint64_t *kept, size_t count)
{
    const struct watcher *watcher = visit->watcher;
    const struct races *races = watcher->races;
    bool has_like = false;
    for (size_t i = 1; i < count; i++) {
        if (records_conflict(kept[0], kept[i]) &&
            (record_group(races, kept[i]) != watcher->group ||
             record_stamp(races, kept[i]) >= watcher->global_met_at || visit->zone->is_local))
            return false;
        has_like |= is_like(kept[i], kept[0]) &&
                    distance_between(races, kept[0], kept[i]) != SAME_SUB_GROUP;
    }
    return has_like;
}

static void store_records(const struct zone *zone, uint8_t *cell, const uint64_t *kept,
                          size_t count)
{
    for (size_t plane = 0; plane < count; plane++)
        record_store(cell + plane * zone->plane_bytes, zone->record_bytes,
                     kept[plane] | (plane + 1 < count ? RECORD_HAS_MORE : 0U));
}

/* ---- Visits ---- */

static unsigned first_byte(uint64_t record)
{
    return (unsigned)__builtin_ctzll(record & RECORD_BYTES) - RECORD_BYTES_SHIFT;
}

/* Whether the old access is only a write of what the new one writes, where they overlap. */
static bool is_same_value(const struct visit *visit, uint64_t old, uint64_t offset, uint64_t mine,
                          const uint8_t *value)
{
    const struct zone *zone = visit->zone;
    if (!value || !record_is_plain_write(old) || (old & RECORD_STRICT))
        return false;
    if (zone->cell_shift == zone->granule_shift)
        return !memcmp(visit->memory + offset, value, (size_t)1 << zone->cell_shift);
    uint64_t shared = (old & mine & RECORD_BYTES) >> RECORD_BYTES_SHIFT >> first_byte(mine);
    for (size_t i = 0; shared; i++, shared >>= 1)
        if ((shared & 1) && visit->memory[offset + i] != value[i])
            return false;
    return true;
}

/* Returns what is left of the old record, which may be no byte. */
static uint64_t meet(const struct visit *visit, uint64_t old, uint64_t offset, uint64_t *mine,
                     const uint8_t *value, bool *is_reported)
{
    struct races *races = visit->watcher->races;
    if (!watcher_is_ordered(visit, old, offset, *mine)) {
        if (!records_conflict(old, *mine) ||
            (!races->reports_same_value && is_same_value(visit, old, offset, *mine, value)))
            return old;
        if (record_group(races, old) != visit->watcher->group && !races->has_race_between_groups)
            races->has_race_between_groups = true;
        if (!*is_reported)
            report(visit, old, *mine, offset + first_byte(old & *mine) - first_byte(*mine));
        *is_reported = true;
        return old;
    }
    if (!covers(*mine, old))
        return old;
    bool is_own = (old ^ *mine) >> races->item_shift == 0;
    if (value && is_own && !(*mine & ~old & RECORD_BYTES) &&
        !is_same_value(visit, old, offset, *mine, value))
        *mine |= RECORD_STRICT;
    return old & ~(*mine & RECORD_BYTES);
}

void cell_visit(const struct visit *visit, uint8_t *cell, uint64_t offset, uint64_t mine,
                const uint8_t *value)
{
    const struct zone *zone = visit->zone;
    uint64_t kept[MAX_PLANES + 1];
    size_t count = 1;
    bool is_reported = false, has_more = true;
    for (size_t plane = 0; has_more; plane++) {
        uint64_t old = record_load(cell + plane * zone->plane_bytes, zone->record_bytes);
        has_more = old & RECORD_HAS_MORE;
        old &= ~(uint64_t)(RECORD_HAS_MORE | (record_is_plain_write(old) ? 0U : RECORD_SETTLED));
        if (old < visit->floor)
            continue;
        if (old & mine & RECORD_BYTES)
            old = meet(visit, old, offset, &mine, value, &is_reported);
        if (old & RECORD_BYTES)
            kept[count++] = old;
    }
    kept[0] = mine;
    for (size_t i = 1; i < count; i++)
        if (!((kept[i] ^ mine) & ~(uint64_t)RECORD_BYTES)) {
            kept[0] |= kept[i];
            count = drop(kept, count, i--);
        }
    count = thin_out(visit->watcher->races, kept, count);
    if (count > zone->planes)
        count = drop(kept, count, least_missed(kept, count));
    if (!record_is_plain_write(mine) && is_settled(visit, kept, count))
        kept[0] |= RECORD_SETTLED;
    store_records(zone, cell, kept, count);
}

void cells_fill(const struct zone *zone, uint8_t *block, struct row row, uint64_t one_item)
{
    unsigned in_cell = 1U << (zone->cell_shift - zone->granule_shift),
             bits = (1U << WORD_SHIFT) / in_cell, first = (unsigned)__builtin_ctz(row.granules);
    for (unsigned cell = 0; cell < 1U << ROW_CELLS_SHIFT; cell++) {
        uint64_t kept[1 << WORD_SHIFT];
        size_t count = 0;
        for (unsigned i = 0, granule = cell * in_cell; i < in_cell; i++, granule++)
            if (row.granules >> granule & 1)
                kept[count++] = ((row.record & ~(uint64_t)RECORD_BYTES) |
                                 ((1U << bits) - 1) << (i * bits + RECORD_BYTES_SHIFT)) +
                                (granule - first) * one_item;
        store_records(zone, block + cell * zone->record_bytes, kept, MIN(count, zone->planes));
    }
}
