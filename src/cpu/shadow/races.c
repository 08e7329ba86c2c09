/* Lays out the records and the zones of a launch, within a budget. */
#include "cpu/shadow/races.h"

#include "base/alloc.h"
#include "base/settings.h"
#include "cpu/shadow/pages.h"
#include "cpu/shadow/releases.h"

enum {
    MIN_STAMP_BITS = 12,
    MAX_STAMP_BITS = 31,
    MIN_RECORD_BYTES = 4,
    MIN_PLANES = 2,
    ENOUGH_WORD_PLANES = 8, /* two for each byte */
    MAX_DENSE_BYTES_PER_ITEM = 4096,
    MIN_BUDGET_BYTES = 1 << 20,
};

/* All shadow memory is at most eight times the launch's buffers. In eighths of them, 8 are for the
 * tags of uninitialized-read, 1 for those that a replay saves, 1 for releases and these for zones
 * and their copies. */
enum { ZONE_EIGHTHS = 54 };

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

static void number_sites(struct races *races)
{
    const struct abi_kernel *code = races->launch->code;
    uint64_t highest = 0;
    unsigned role_bits = 0;
    for (const struct abi_site *site = code->sites; site < code->sites + code->site_count; site++)
        if (site->watch_number) {
            races->sites[site->watch_number - 1] = site;
            races->has_ordering_atomics |= site->may_order != 0;
            role_bits = site->is_copy ? 2 : role_bits;
            highest = MAX(highest, site->watch_number - 1);
        }
    races->item_shift = RECORD_SITE_SHIFT + bits_for(highest);
    races->role_shift = races->item_shift + bits_for(races->items - 1);
    races->stamp_shift = races->role_shift + role_bits;
}

static bool needs_item_states(const struct races *races)
{
    return races->has_ordering_atomics || races->launch->request.kernel->uses_sub_groups;
}

/* ---- Zones ---- */

struct extent {
    uintptr_t start, end;
    uint64_t granule_bytes; /* 0 if it has no watched access */
    size_t object;
    bool may_be_read, may_be_written;
};

static int compare_starts(const void *one, const void *other)
{
    const struct extent *a = one, *b = other;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->object > b->object) - (a->object < b->object);
}

static struct extent extent_of(const struct launch *launch, size_t number)
{
    const struct launch_memory *memory = &launch->objects[number].memory;
    const struct kernel_info *kernel = launch->request.kernel;
    /* What is known of an argument says nothing of pointers that are kept in memory. */
    size_t arg = launch->code->objects[OBJECT_NONE].granule_bytes ? SIZE_MAX
                                                                  : number - OBJECT_FIRST_ARG,
           known = number < launch->code->object_count ? number : OBJECT_NONE;
    return (struct extent){.start = (uintptr_t)memory->base,
                           .end = (uintptr_t)memory->base + memory->size_bytes,
                           .granule_bytes = launch->code->objects[known].granule_bytes,
                           .object = number,
                           .may_be_read = arg >= kernel->arg_count || kernel->args[arg].may_be_read,
                           .may_be_written =
                               arg >= kernel->arg_count || kernel->args[arg].may_be_written};
}

static struct zone zone_of(struct extent extent, bool is_local)
{
    unsigned shift = (unsigned)__builtin_ctzll(extent.granule_bytes);
    return (struct zone){.record_bytes = sizeof(uint64_t),
                         .planes = PLANES,
                         .granule_shift = shift,
                         .cell_shift = is_local ? shift : MAX(shift, WORD_SHIFT),
                         .is_local = is_local,
                         .may_be_read = extent.may_be_read,
                         .owner = extent.object,
                         .size_bytes = extent.end - extent.start};
}

/* Gives one zone to the first extent and all that overlap it. Returns how many they are. */
static size_t share_zone(struct races *races, const struct extent *extents, size_t count)
{
    struct extent whole = extents[0];
    size_t taken = 1;
    for (; taken < count && extents[taken].start < whole.end; taken++) {
        /* Every start must lie at the edge of a granule. */
        uint64_t both = MIN(whole.granule_bytes, extents[taken].granule_bytes) |
                        (extents[taken].start - whole.start);
        whole.granule_bytes = both & -both;
        whole.end = MAX(whole.end, extents[taken].end);
        whole.may_be_read |= extents[taken].may_be_read;
        whole.may_be_written |= extents[taken].may_be_written;
    }
    for (size_t i = 0; whole.may_be_written && i < taken; i++) {
        races->zones[extents[i].object] = zone_of(whole, false);
        races->zones[extents[i].object].start_bytes = extents[i].start - whole.start;
    }
    return taken;
}

/* `extents` has room for every object. Returns how many bytes the launch's buffers cover. */
static uint64_t find_zones(struct races *races, struct extent *extents)
{
    const struct launch *launch = races->launch;
    size_t count = 0, watched = 0;
    for (size_t i = OBJECT_FIRST_ARG; i < launch->object_count; i++) {
        const struct launch_object *object = &launch->objects[i];
        struct extent extent = extent_of(launch, i);
        if (!object->memory.size_bytes || object->is_shadow)
            continue;
        if (!object->is_in_arena)
            extents[count++] = extent;
        else if (extent.granule_bytes)
            races->zones[i] = zone_of(extent, true);
    }
    qsort(extents, count, sizeof *extents, compare_starts);
    uint64_t covered_bytes = 0;
    for (uintptr_t i = 0, end = 0; i < count; i++) {
        covered_bytes += MAX(extents[i].end, end) - MAX(extents[i].start, end);
        end = MAX(extents[i].end, end);
        if (extents[i].granule_bytes)
            extents[watched++] = extents[i];
    }
    for (size_t i = 0; i < watched;)
        i += share_zone(races, extents + i, watched - i);
    return covered_bytes;
}

/* Before there is memory, only `used_bytes` counts. */
static void *take(uint8_t *memory, size_t *used_bytes, size_t size_bytes)
{
    size_t start = *used_bytes;
    *used_bytes += ROUND_UP(size_bytes, ABI_OBJECT_ALIGNMENT);
    return memory ? memory + start + -(uintptr_t)memory % ABI_OBJECT_ALIGNMENT : NULL;
}

static void place_zone(struct zone *zone, uint8_t *memory, size_t *used_bytes)
{
    uint64_t rows =
        DIVIDE_UP(zone->size_bytes, UINT64_C(1) << (zone->cell_shift + ROW_CELLS_SHIFT));
    /* Blocks are handed out eight at a time. */
    zone->plane_bytes = (ROUND_UP(rows, 8) << ROW_CELLS_SHIFT) * zone->record_bytes;
    zone->cells = take(memory, used_bytes, zone->planes * zone->plane_bytes);
    if (zone->is_local)
        return;
    zone->rows = take(memory, used_bytes, rows * sizeof *zone->rows);
    zone->stripes =
        take(memory, used_bytes, ((rows >> STRIPE_ROWS_SHIFT) + 1) * sizeof *zone->stripes);
    zone->used_blocks = take(memory, used_bytes, sizeof *zone->used_blocks);
}

/* Returns how much memory they take. */
static size_t place_zones(struct zone *zones, size_t count, bool is_local, uint8_t *memory)
{
    size_t used_bytes = 0;
    for (size_t i = OBJECT_FIRST_ARG; i < count; i++)
        if (zones[i].owner == i && zones[i].is_local == is_local)
            place_zone(&zones[i], memory, &used_bytes);
    return used_bytes + ABI_OBJECT_ALIGNMENT;
}

static size_t place_copies(struct races *races)
{
    size_t used_bytes = 0;
    for (size_t i = OBJECT_FIRST_ARG; i < races->launch->object_count; i++)
        if (races->zones[i].owner == i && !races->zones[i].is_local)
            races->zones[i].copy = take(races->copies, &used_bytes, races->zones[i].size_bytes);
    return used_bytes + ABI_OBJECT_ALIGNMENT;
}

/* ---- The budget ---- */

struct format {
    unsigned record_bytes;
    unsigned word_planes; /* the most that any cell gets */
};

static size_t apply_format(struct races *races, struct format format)
{
    size_t count = races->launch->object_count;
    for (struct zone *zone = races->zones; zone < races->zones + count; zone++)
        if (!zone->is_local) {
            zone->record_bytes = format.record_bytes;
            zone->planes = MIN((unsigned)PLANES << (zone->cell_shift - zone->granule_shift),
                               format.word_planes);
        }
    return place_zones(races->zones, count, false, NULL);
}

/* Gives up what matters least. False if nothing is left to give. */
static bool shrink(struct format *format, unsigned least_record_bytes)
{
    if (format->word_planes <= ENOUGH_WORD_PLANES && format->record_bytes > least_record_bytes)
        format->record_bytes--;
    else if (format->word_planes > MIN_PLANES)
        format->word_planes--;
    else
        return false;
    return true;
}

/* Copies count whether or not there are threads, or those would change what is found. The stamp
 * gets the bits that are left in a record. */
static void fit_budget(struct races *races, uint64_t buffer_bytes)
{
    const struct launch *launch = races->launch;
    bool has_stamps = launch->code->has_barriers || needs_item_states(races);
    unsigned taken = races->stamp_shift + bits_for(launch->total_groups),
             least_bytes = DIVIDE_UP(taken + (has_stamps ? MIN_STAMP_BITS : 1U), 8U);
    uint64_t budget_bytes = MAX(buffer_bytes / 8 * ZONE_EIGHTHS, MIN_BUDGET_BYTES);
    struct format format = {sizeof(uint64_t), MAX_PLANES};
    races->copies_bytes = place_copies(races);
    do
        races->memory_bytes = apply_format(races, format);
    while (races->memory_bytes + races->copies_bytes > budget_bytes &&
           shrink(&format, MAX(least_bytes, MIN_RECORD_BYTES)));
    unsigned bits = 8 * format.record_bytes,
             stamp_bits = MIN(bits - MIN(taken, bits), MAX_STAMP_BITS);
    races->group_shift = races->stamp_shift + stamp_bits;
    races->max_stamp = (UINT64_C(1) << stamp_bits) - 1;
    races->local_memory_bytes = place_zones(races->zones, launch->object_count, true, NULL);
}

/* ---- Lifetimes ---- */

static bool allocate(struct races *races, uint64_t buffer_bytes)
{
    const struct launch *launch = races->launch;
    bool is_dense =
        races->memory_bytes / MAX_DENSE_BYTES_PER_ITEM / races->items < launch->total_groups;
    races->memory = pages_allocate(races->memory_bytes, is_dense);
    if (races->has_threads)
        races->copies = pages_allocate(races->copies_bytes, is_dense);
    if (races->has_ordering_atomics)
        races->releases = releases_create(launch->total_groups, races->items,
                                          MAX(buffer_bytes / 8, MIN_BUDGET_BYTES));
    if (!races->memory || (races->has_threads && !races->copies) ||
        (races->has_ordering_atomics && !races->releases))
        return false;
    place_zones(races->zones, launch->object_count, false, races->memory);
    place_copies(races);
    for (struct zone *zone = races->zones; zone < races->zones + launch->object_count; zone++) {
        uint64_t start_bytes = zone->start_bytes;
        *zone = races->zones[zone->owner];
        zone->start_bytes = start_bytes;
    }
    return true;
}

static bool lay_out(struct races *races)
{
    OWNED struct extent *extents = alloc_array(races->launch->object_count, sizeof *extents);
    if (!extents)
        return false;
    number_items(races);
    number_sites(races);
    uint64_t buffer_bytes = find_zones(races, extents);
    fit_budget(races, buffer_bytes);
    return allocate(races, buffer_bytes);
}

struct races *races_create(const struct launch *launch, bool has_threads)
{
    struct races *races = alloc_zeroed(sizeof *races);
    if (!races)
        return NULL;
    *races = (struct races){
        .launch = launch,
        .sites = (const struct abi_site **)alloc_array(launch->code->site_count, sizeof(void *)),
        .sub_group_width = launch_sub_group_width(launch->request.kernel),
        .has_threads = has_threads,
        .reports_same_value = settings_get()->same_value_races,
        .zones = alloc_array(launch->object_count, sizeof *races->zones),
        .max_visits = UINT64_MAX};
    if (races->sites && races->zones && lay_out(races))
        return races;
    races_destroy(races);
    return NULL;
}

void races_destroy(struct races *races)
{
    if (!races)
        return;
    releases_destroy(races->releases);
    pages_free(races->memory, races->memory_bytes);
    pages_free(races->copies, races->copies_bytes);
    free((void *)races->sites);
    free(races->zones);
    free(races);
}

struct watcher *watcher_create(struct races *races, struct worker *worker)
{
    size_t count = races->launch->object_count;
    struct watcher *watcher = alloc_zeroed(sizeof *watcher);
    if (!watcher)
        return NULL;
    watcher->races = races;
    watcher->worker = worker;
    watcher->zones = alloc_copy(races->zones, count * sizeof *races->zones);
    watcher->local_memory = pages_allocate(races->local_memory_bytes, false);
    if (needs_item_states(races))
        watcher->items = alloc_array(races->items, sizeof *watcher->items);
    if (!watcher->zones || !watcher->local_memory ||
        (needs_item_states(races) && !watcher->items)) {
        watcher_destroy(watcher);
        return NULL;
    }
    place_zones(watcher->zones, count, true, watcher->local_memory);
    races->watchers++;
    return watcher;
}

void watcher_destroy(struct watcher *watcher)
{
    if (!watcher)
        return;
    watcher->races->visits += watcher->visits;
    pages_free(watcher->local_memory, watcher->races->local_memory_bytes);
    free(watcher->zones);
    free(watcher->items);
    free(watcher);
}
