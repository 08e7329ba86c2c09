/* The life of a launch's shadow memory, and the host's side of the uninitialized-read check. */
#include "cpu/shadow/shadow.h"

#include <string.h>

#include "base/alloc.h"
#include "base/settings.h"
#include "cpu/shadow/contents.h"
#include "cpu/shadow/gaps.h"
#include "cpu/shadow/pages.h"
#include "cpu/shadow/races.h"

struct launch_shadow {
    struct races *races;
    ARRAY(uint64_t) local_objects; /* those with a shadow */
    /* Shadows that start clean and end with the launch, for memory whose contents are not followed.
     */
    ARRAY(struct launch_memory) loans;
};

void shadow_bind(struct launch *launch)
{
    const struct abi_kernel *code = launch->code;
    for (size_t i = 0; code->objects[OBJECT_NONE].shadow && i < code->object_count; i++) {
        const struct launch_object *object = &launch->objects[i];
        uint64_t number = code->objects[i].shadow;
        if (!number)
            continue;
        struct launch_object *shadow_object = &launch->objects[number];
        shadow_object->is_shadow = true;
        if (code->objects[number].home != HOME_CALLER)
            continue;
        shadow_object->memory = (struct launch_memory){.size_bytes = object->memory.size_bytes};
        shadow_object->entry_bytes = object->entry_bytes;
        shadow_object->is_in_arena = object->is_in_arena;
        if (shadow_object->is_in_arena) {
            shadow_object->arena_offset = launch->arena_bytes;
            launch->arena_bytes +=
                ROUND_UP(shadow_object->memory.size_bytes + 1, ABI_OBJECT_ALIGNMENT);
        }
    }
}

static bool give_tags(struct launch_shadow *shadow, const struct launch_object *object,
                      struct launch_object *shadow_object)
{
    shadow_object->memory.base =
        contents_tags(object->memory.base, shadow_object->memory.size_bytes);
    if (shadow_object->memory.base)
        return true;
    if (!ARRAY_RESERVE(&shadow->loans, shadow->loans.count + 1))
        return false;
    shadow_object->memory.base = pages_allocate(shadow_object->memory.size_bytes, false);
    return shadow_object->memory.base && ARRAY_PUSH(&shadow->loans, shadow_object->memory);
}

static bool open_shadow(struct launch *launch)
{
    struct launch_shadow *shadow = launch->shadow = alloc_zeroed(sizeof *shadow);
    if (!shadow)
        return false;
    for (uint64_t i = 0; i < launch->code->object_count; i++) {
        struct launch_object *shadow_object = &launch->objects[launch->code->objects[i].shadow];
        if (!shadow_object->is_shadow || !shadow_object->memory.size_bytes ||
            shadow_object->space == SPACE_PRIVATE)
            continue;
        if (shadow_object->is_in_arena && !ARRAY_PUSH(&shadow->local_objects, i))
            return false;
        if (!shadow_object->is_in_arena && !give_tags(shadow, &launch->objects[i], shadow_object)) {
            shadow_object->memory.size_bytes = 0; /* an empty shadow reads as initialised */
            shadow_add_gap(launch, GAP_TAG_MEMORY);
        }
    }
    /* What is reached only through stored pointers has no shadow, and may be written unseen. */
    for (size_t i = launch->code->object_count; i < launch->object_count; i++)
        if (contents_give_up(launch->objects[i].memory.base))
            shadow_add_gap(launch, GAP_INDIRECT_SVM);
    if (settings_is_checking(KIND_DATA_RACE) &&
        !(shadow->races = races_create(launch, launch_parallelism(launch) > 1)))
        shadow_add_gap(launch, GAP_RACE_MEMORY);
    return true;
}

bool shadow_join(struct worker *worker, struct launch *launch)
{
    if (!(settings_get()->checks & (KIND_BIT(KIND_DATA_RACE) | KIND_BIT(KIND_UNINITIALIZED_READ))))
        return true;
    pthread_mutex_lock(&launch->lock);
    if (!launch->shadow && !open_shadow(launch))
        shadow_close(launch);
    const struct launch_shadow *shadow = launch->shadow;
    pthread_mutex_unlock(&launch->lock);
    if (!shadow || !shadow->races || (worker->watcher = watcher_create(shadow->races, worker)))
        return shadow;
    shadow_add_gap(launch, GAP_RACE_MEMORY);
    return !launch->is_replay; /* only its watcher would stop a replay that waits for ever */
}

void shadow_share_cells(struct worker *worker)
{
    const struct watcher *watcher = worker->watcher;
    struct abi_recording *recording = &worker->frame.recording;
    if (!watcher)
        return;
    recording->one_item = UINT64_C(1) << watcher->races->item_shift;
    for (unsigned dim = 0; dim < 3; dim++)
        recording->item_steps[dim] = watcher->races->item_strides[dim] * recording->one_item;
    for (size_t i = 0; i < worker->launch->object_count; i++)
        if (watcher->zones[i].is_local) {
            worker->frame.bounds[i].cells = (uintptr_t)watcher->zones[i].cells;
            worker->frame.bounds[i].cell_bytes = UINT64_C(1) << watcher->zones[i].cell_shift;
        }
}

void shadow_leave(struct worker *worker)
{
    watcher_destroy(worker->watcher);
    worker->watcher = NULL;
}

void shadow_finish(struct launch *launch)
{
    if (!launch->shadow)
        return;
    /* The releases of a worker without a watcher went unseen, which makes false races. */
    if (shadow_has_gap(launch, GAP_RACE_MEMORY))
        faults_remove(&launch->faults, KIND_DATA_RACE);
    else if (launch->shadow->races)
        races_replay(launch, &launch->shadow->races);
    shadow_report_gaps(launch);
    shadow_note_writers(launch);
    shadow_close(launch);
}

void shadow_close(struct launch *launch)
{
    struct launch_shadow *shadow = launch->shadow;
    if (!shadow)
        return;
    races_destroy(shadow->races);
    ARRAY_FOR_EACH(loan, &shadow->loans)
        pages_free(loan->base, loan->size_bytes);
    ARRAY_FREE(&shadow->loans);
    ARRAY_FREE(&shadow->local_objects);
    free(shadow);
    launch->shadow = NULL;
}

void shadow_host_region(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object, (void)lanes;
    struct worker *worker = worker_of(frame);
    const struct launch *launch = worker->launch;
    if (site) {
        if (worker->watcher)
            watcher_pass_barrier(worker->watcher, &launch->code->sites[site]);
        return;
    }
    if (worker->watcher)
        watcher_start_group(worker->watcher);
    ARRAY_FOR_EACH(number, &launch->shadow->local_objects) {
        const struct abi_bounds *shadow_object =
            &frame->bounds[launch->code->objects[*number].shadow];
        memset(shadow_object->base, (int)MIN(*number, TAG_UNKNOWN), shadow_object->read_bytes);
    }
}

void shadow_note_write(const struct worker *worker, uint64_t number, uint64_t offset,
                       uint64_t size_bytes)
{
    uint64_t shadow_object = worker->frame.bounds[number].shadow;
    const struct launch_object *tags = &worker->launch->objects[shadow_object];
    if (tags->is_shadow && tags->memory.size_bytes && !tags->lane_bytes)
        memset(worker->frame.bounds[shadow_object].base - tags->entry_bytes + offset, 0,
               size_bytes);
}

/* Bytes that were cut out of a taint and moved can spell any origin and any site. */
static struct fault fault_of_taint(const struct launch *launch, const struct abi_site *sink,
                                   uint32_t taint)
{
    const struct abi_kernel *code = launch->code;
    uint64_t origin = taint & TAG_UNKNOWN, use = taint_site(taint);
    bool has_use = (taint & taint_for_site(0)) == taint_for_site(0) && use < code->site_count &&
                   code->sites[use].kind == SITE_USE && code->sites[use].line;
    bool has_origin =
        origin != TAG_UNKNOWN && origin < code->object_count && !launch->objects[origin].is_shadow;
    return (struct fault){.kind = KIND_UNINITIALIZED_READ,
                          .site = has_use ? &code->sites[use] : sink,
                          .object = has_origin ? origin : OBJECT_NONE,
                          .other_site = sink};
}

void shadow_host_suspect(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    const struct abi_site *sink = &worker->launch->code->sites[site];
    for (; lanes; lanes &= lanes - 1) {
        uint32_t taint;
        size_t index = sink->width > 1 ? (size_t)__builtin_ctzll(lanes) : 0;
        memcpy(&taint, frame->data + index * sizeof taint, sizeof taint);
        host_record(worker, fault_of_taint(worker->launch, sink, taint), lanes & -lanes);
    }
}
