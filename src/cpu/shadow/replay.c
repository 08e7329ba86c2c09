/* Whether work-groups race does not depend on which of them comes first, but the pairs that meet in
 * a cell do, and so do the values that the kernel goes on with. So a launch in which groups on
 * several threads have raced is run again on one, over copies of what it wrote, and the races of
 * that run are reported. The application sees nothing else of it. */
#include "base/alloc.h"
#include "base/settings.h"
#include "cpu/shadow/pages.h"
#include "cpu/shadow/races.h"

/* A group that waits for a later one would wait for ever, so a replay that makes this many times
 * the accesses is given up. */
enum { PATIENCE_FACTOR = 4, PATIENCE_VISITS = 1 << 16 };

/* What is put back afterwards, of one object. */
struct original {
    void *base;
    uint8_t *unset; /* a bit for each tag of its shadow, or NULL */
};

static struct launch_memory tags_of(const struct launch *launch, size_t number)
{
    uint64_t shadow = launch->code->objects[number].shadow;
    return shadow ? launch->objects[shadow].memory : (struct launch_memory){0};
}

static bool save(const struct launch *launch, const struct races *races, struct original *originals)
{
    for (size_t i = 0; i < launch->object_count; i++) {
        struct launch_memory tags = tags_of(launch, i);
        originals[i].base = launch->objects[i].memory.base;
        if (!races->zones[i].copy || !tags.base)
            continue;
        uint8_t *unset = originals[i].unset = alloc_zeroed(tags.size_bytes / 8 + 1);
        if (!unset)
            return false;
        for (uint64_t byte = 0; byte < tags.size_bytes; byte++)
            if (((const uint8_t *)tags.base)[byte])
                unset[byte / 8] |= (uint8_t)(1U << byte % 8);
    }
    return true;
}

static void restore(struct launch *launch, const struct original *originals)
{
    for (size_t i = 0; i < launch->object_count; i++) {
        struct launch_memory tags = tags_of(launch, i);
        uint8_t *held = tags.base;
        launch->objects[i].memory.base = originals[i].base;
        for (uint64_t byte = 0; originals[i].unset && byte < tags.size_bytes; byte++) {
            uint8_t tag = originals[i].unset[byte / 8] >> byte % 8 & 1 ? TAG_UNKNOWN : 0;
            if (held[byte] != tag)
                held[byte] = tag;
        }
    }
}

/* The stripes that were written are in the copy already. */
static void complete_copy(const struct zone *zone, const uint8_t *memory)
{
    unsigned shift = zone_stripe_shift(zone);
    for (uint64_t start = 0; start < zone->size_bytes; start += UINT64_C(1) << shift)
        if (!zone->stripes[start >> shift].is_saved)
            memcpy(zone->copy + start, memory + start,
                   MIN(zone->size_bytes - start, UINT64_C(1) << shift));
}

static void move_to_copies(struct launch *launch, const struct races *races)
{
    for (size_t i = 0; i < launch->object_count; i++) {
        const struct zone *zone = &races->zones[i];
        if (zone->copy && zone->owner == i && zone->may_be_read)
            complete_copy(zone, launch->objects[i].memory.base);
        if (zone->copy)
            launch->objects[i].memory.base = zone->copy + zone->start_bytes;
    }
}

/* Returns the faults of the run, or none if it did not end. */
static struct faults run_again(struct launch *launch)
{
    struct faults first = launch->faults;
    struct text output = launch->output;
    launch->faults = (struct faults){0};
    launch->output = (struct text){0};
    launch->next_group = 0;
    launch->is_replay = true;
    launch_work(launch);
    struct faults second = launch->faults;
    if (launch->is_cancelled || launch->next_group < launch->total_groups)
        second.count = 0;
    text_free(&launch->output);
    launch->faults = first;
    launch->output = output;
    launch->is_cancelled = launch->has_timed_out = false;
    launch->next_group = launch->total_groups;
    return second;
}

/* A pointer that is kept in a buffer does not lead to the copies. */
static bool has_lost_its_way(const struct faults *first, const struct faults *second)
{
    ARRAY_FOR_EACH(fault, second)
        if (fault->object == OBJECT_NONE && fault->kind == KIND_OUT_OF_BOUNDS)
            return !faults_has(first, KIND_OUT_OF_BOUNDS);
    return false;
}

static void take_races(struct faults *faults, const struct faults *replayed)
{
    if (!faults_has(replayed, KIND_DATA_RACE) || has_lost_its_way(faults, replayed))
        return;
    faults_remove(faults, KIND_DATA_RACE);
    ARRAY_FOR_EACH(fault, replayed)
        if (fault->kind == KIND_DATA_RACE)
            faults_add(faults, fault);
}

/* The first run's cells go before the second's are made, to stay within the budget. */
static void replay(struct launch *launch, struct races **races)
{
    struct races *first = *races;
    move_to_copies(launch, first);
    pages_free(first->memory, first->memory_bytes);
    first->memory = NULL;
    *races = races_create(launch, false);
    if (*races) {
        (*races)->max_visits = first->visits * PATIENCE_FACTOR + PATIENCE_VISITS;
        OWNED struct faults replayed = run_again(launch);
        take_races(&launch->faults, &replayed);
    }
    races_destroy(first);
}

void races_replay(struct launch *launch, struct races **races)
{
    /* A debugger has stopped at the first run's pair already. */
    if (!(*races)->has_race_between_groups || (*races)->watchers < 2 || settings_get()->gdb ||
        launch->is_cancelled || launch->object_count > launch->code->object_count)
        return;
    OWNED struct original *originals = alloc_array(launch->object_count, sizeof *originals);
    if (originals && save(launch, *races, originals)) {
        replay(launch, races);
        restore(launch, originals);
    }
    for (size_t i = 0; originals && i < launch->object_count; i++)
        free(originals[i].unset);
}
