/* Lays out the records and the cells of a launch. */
#include "cpu/shadow/races.h"

#include <string.h>

#include "base/alloc.h"
#include "base/settings.h"
#include "cpu/shadow/pages.h"

enum { MIN_PACKED_STAMP_BITS = 12, MAX_STAMP_BITS = 32, MAX_DENSE_BYTES_PER_ITEM = 4096 };

static unsigned bits_for(uint64_t largest)
{
    return largest ? 64 - (unsigned)__builtin_clzll(largest) : 0;
}

static void number_items(struct races *races)
{
    const struct launch *launch = races->launch;
    uint64_t lane_dim = launch->code->lane_dim;
    races->item_strides[lane_dim] = 1;
    races->items = launch->request.local_size[lane_dim];
    for (unsigned dim = 0; dim < 3; dim++)
        if (dim != lane_dim) {
            races->item_strides[dim] = races->items;
            races->items *= launch->request.local_size[dim];
        }
}

static bool has_byte_granules(const struct abi_kernel *code)
{
    for (size_t i = 0; i < code->object_count; i++)
        if (code->objects[i].granule_bytes == 1 && code->objects[i].space != SPACE_LOCAL)
            return true;
    return false;
}

/* The stamp gets the bits that are left. Returns the size of a record where granules are bytes. */
static uint64_t divide_records(struct races *races)
{
    const struct launch *launch = races->launch;
    races->item_shift = RECORD_SITE_SHIFT + bits_for(launch->code->site_count - 1);
    races->stamp_shift = races->item_shift + bits_for(races->items - 1);
    unsigned taken = races->stamp_shift + bits_for(launch->total_groups);
    unsigned record_bytes =
        has_byte_granules(launch->code) && taken + MIN_PACKED_STAMP_BITS <= 8 * PACKED_RECORD_BYTES
            ? PACKED_RECORD_BYTES
            : sizeof(uint64_t);
    unsigned stamp_bits = MIN(8 * record_bytes - MIN(taken, 8 * record_bytes), MAX_STAMP_BITS);
    races->group_shift = races->stamp_shift + stamp_bits;
    races->max_stamp = (UINT64_C(1) << stamp_bits) - 1;
    return record_bytes;
}

/* ---- Zones ---- */

struct extent {
    uintptr_t start, end;
    uint64_t granule_bytes;
    size_t object;
    bool may_be_written;
};

static int compare_starts(const void *one, const void *other)
{
    uintptr_t a = ((const struct extent *)one)->start, b = ((const struct extent *)other)->start;
    return (a > b) - (a < b);
}

static struct extent extent_of(const struct launch *launch, size_t number)
{
    const struct launch_memory *memory = &launch->objects[number].memory;
    const struct kernel_info *kernel = launch->request.kernel;
    size_t arg = number - OBJECT_FIRST_ARG,
           known = number < launch->code->object_count ? number : OBJECT_NONE;
    return (struct extent){
        .start = (uintptr_t)memory->base,
        .end = (uintptr_t)memory->base + memory->size_bytes,
        .granule_bytes = memory->size_bytes ? launch->code->objects[known].granule_bytes : 0,
        .object = number,
        .may_be_written = arg >= kernel->arg_count || kernel->args[arg].may_be_written};
}

/* Until there is memory, `cells` holds an offset into it, plus one. */
static struct zone reserve_zone(size_t *total_bytes, struct extent extent, uint64_t record_bytes)
{
    uint64_t cells = DIVIDE_UP(extent.end - extent.start, extent.granule_bytes);
    struct zone zone = {.cells = (uint8_t *)(*total_bytes + 1),
                        .plane_bytes = ROUND_UP(cells * record_bytes, 64),
                        .record_bytes = record_bytes,
                        .granule_shift = (unsigned)__builtin_ctzll(extent.granule_bytes)};
    *total_bytes += PLANES * zone.plane_bytes + ROUND_UP((cells >> LOCK_CELLS_SHIFT) + 1, 64);
    return zone;
}

static void place_zones(struct zone *zones, size_t count, bool is_local, uint8_t *cells)
{
    for (struct zone *zone = zones; zone < zones + count; zone++)
        if (zone->cells && zone->is_local == is_local)
            zone->cells = cells + ((uintptr_t)zone->cells - 1);
}

/* Gives one zone to the first extent and all that overlap it. Returns how many they are. */
static size_t share_zone(struct races *races, const struct extent *extents, size_t count,
                         uint64_t byte_record_bytes)
{
    struct extent whole = extents[0];
    size_t taken = 1;
    for (; taken < count && extents[taken].start < whole.end; taken++) {
        /* Every start must lie at the edge of a granule. */
        uint64_t both = MIN(whole.granule_bytes, extents[taken].granule_bytes) |
                        (extents[taken].start - whole.start);
        whole.granule_bytes = both & -both;
        whole.end = MAX(whole.end, extents[taken].end);
        whole.may_be_written |= extents[taken].may_be_written;
    }
    if (!whole.may_be_written)
        return taken;
    struct zone zone =
        reserve_zone(&races->cells_bytes, whole,
                     whole.granule_bytes == 1 ? byte_record_bytes : sizeof(uint64_t));
    for (size_t i = 0; i < taken; i++) {
        zone.start_bytes = extents[i].start - whole.start;
        races->zones[extents[i].object] = zone;
    }
    return taken;
}

static bool plan_zones(struct races *races, uint64_t byte_record_bytes)
{
    const struct launch *launch = races->launch;
    struct extent *extents = alloc_array(launch->object_count, sizeof *extents);
    if (!extents)
        return false;
    size_t count = 0;
    for (size_t i = OBJECT_FIRST_ARG; i < launch->object_count; i++) {
        struct extent extent = extent_of(launch, i);
        if (extent.granule_bytes && launch->objects[i].is_in_arena) {
            races->zones[i] = reserve_zone(&races->local_cells_bytes, extent, sizeof(uint64_t));
            races->zones[i].is_local = true;
        } else if (extent.granule_bytes) {
            extents[count++] = extent;
        }
    }
    qsort(extents, count, sizeof *extents, compare_starts);
    for (size_t i = 0; i < count;)
        i += share_zone(races, extents + i, count - i, byte_record_bytes);
    free(extents);
    return true;
}

/* ---- Lifetimes ---- */

static size_t releases_bytes(const struct races *races)
{
    return races->max_stamp ? races->launch->total_groups * sizeof *races->releases : 0;
}

static bool allocate_cells(struct races *races)
{
    const struct launch *launch = races->launch;
    bool is_dense =
        races->cells_bytes / MAX_DENSE_BYTES_PER_ITEM / races->items < launch->total_groups;
    races->cells = pages_allocate(races->cells_bytes, is_dense);
    races->releases = pages_allocate(releases_bytes(races), false);
    if (!races->cells || !races->releases)
        return false;
    place_zones(races->zones, launch->object_count, false, races->cells);
    return true;
}

struct races *races_create(const struct launch *launch)
{
    struct races *races = alloc_zeroed(sizeof *races);
    if (!races)
        return NULL;
    *races = (struct races){.launch = launch,
                            .sub_group_width = launch_sub_group_width(launch->request.kernel),
                            .has_threads = launch_parallelism(launch) > 1,
                            .reports_same_value = settings_get()->same_value_races,
                            .zones = alloc_array(launch->object_count, sizeof *races->zones)};
    number_items(races);
    uint64_t byte_record_bytes = divide_records(races);
    if (races->zones && plan_zones(races, byte_record_bytes) && allocate_cells(races))
        return races;
    races_destroy(races);
    return NULL;
}

void races_destroy(struct races *races)
{
    if (!races)
        return;
    uint64_t count = races->releases && races->has_releases ? races->launch->total_groups : 0;
    for (uint64_t i = 0; i < count; i++)
        free(races->releases[i]);
    pages_free((void *)races->releases, releases_bytes(races));
    pages_free(races->cells, races->cells_bytes);
    free(races->zones);
    free(races);
}

struct watcher *watcher_create(struct races *races, struct worker *worker)
{
    size_t count = races->launch->object_count;
    struct watcher *watcher = alloc_zeroed(sizeof *watcher);
    if (!watcher)
        return NULL;
    *watcher = (struct watcher){.races = races,
                                .worker = worker,
                                .zones = alloc_copy(races->zones, count * sizeof *races->zones),
                                .local_cells = pages_allocate(races->local_cells_bytes, false),
                                .items = alloc_array(races->items, sizeof *watcher->items)};
    if (!watcher->zones || !watcher->local_cells || !watcher->items) {
        watcher_destroy(watcher);
        return NULL;
    }
    place_zones(watcher->zones, count, true, watcher->local_cells);
    return watcher;
}

void watcher_destroy(struct watcher *watcher)
{
    if (!watcher)
        return;
    pages_free(watcher->local_cells, watcher->races->local_cells_bytes);
    free(watcher->zones);
    free(watcher->items);
    free(watcher);
}
