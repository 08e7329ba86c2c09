/* The host's side of a running kernel: what it asks for when a quick test fails, or when it needs
 * what only the host knows. Each function runs on the worker's thread, in the middle of the kernel.
 */
#include <string.h>

#include "cpu/lookup.h"
#include "cpu/misuses.h"
#include "cpu/monitor.h"
#include "cpu/printf.h"
#include "cpu/run.h"
#include "cpu/shadow/shadow.h"
#include "cpu/stall.h"
#include "cpu/stop.h"
#include "cpu/suspect/suspect.h"
#include "program/limits.h"

/* After this many writes to one read-only buffer, further ones go at full speed and uncounted. */
enum { MAX_COUNTED_READ_ONLY_WRITES = 1 << 16 };

static unsigned first_lane(uint64_t lanes)
{
    return lanes ? (unsigned)__builtin_ctzll(lanes) : 0;
}

void host_find_global_id(const struct worker *worker, const uint64_t local_id[3],
                         uint64_t global_id[3])
{
    const struct abi_frame *frame = &worker->frame;
    uint64_t carry = 0; /* from the one row of a flat group */
    for (unsigned dim = 0; dim < 3; dim++) {
        uint64_t id = local_id[dim] + carry, size = frame->local_size[dim];
        carry = worker->launch->code->has_flat_groups ? id / size : 0;
        global_id[dim] = frame->global_offset[dim] +
                         frame->group_id[dim] * frame->enqueued_local_size[dim] + id - carry * size;
    }
}

static void place_work_item(const struct worker *worker, const uint64_t local_id[3],
                            struct fault *fault)
{
    fault->has_work_item = true;
    host_find_global_id(worker, local_id, fault->work_item);
}

uint64_t host_add_fault(struct worker *worker, const struct fault *fault)
{
    stop_at_fault(worker->launch, fault);
    uint64_t count = faults_add(&worker->faults, fault);
    monitor_note_fault(worker, fault, count == fault->count);
    return count;
}

/* A kernel's code holds no lock and owns no memory, so it can be abandoned at any call. */
static void leave_if_stopped(struct worker *worker)
{
    if (worker->must_stop)
        _longjmp(worker->way_out, 1);
}

void host_place_lane(const struct worker *worker, unsigned lane, struct fault *fault)
{
    uint64_t local_id[3];
    memcpy(local_id, worker->frame.local_id, sizeof local_id);
    local_id[worker->launch->code->lane_dim] += lane;
    place_work_item(worker, local_id, fault);
}

uint64_t host_record(struct worker *worker, struct fault fault, uint64_t lanes)
{
    if (worker->launch->objects[fault.object].is_shadow)
        return 0;
    host_place_lane(worker, first_lane(lanes), &fault);
    fault.count = (uint64_t)__builtin_popcountll(lanes);
    return host_add_fault(worker, &fault);
}

static uint8_t *address_in(const struct worker *worker, uint64_t number, unsigned lane,
                           uint64_t offset)
{
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t within = object->is_interleaved ? object->lane_bytes - 1 : UINT64_MAX;
    return (uint8_t *)(lookup_start(worker, number, lane) + (offset & within) +
                       (offset & ~within) * worker->launch->code->width);
}

/* Spare memory to stand in for the place of a refused access. It holds zeros, but for those bytes
 * of a load that are inside the object. */
static uint8_t *stand_in(struct worker *worker, const struct fault *fault, unsigned lane)
{
    const struct abi_site *site = fault->site;
    uint64_t bytes = site->component_bytes * site->component_count,
             size_bytes = worker->launch->objects[fault->object].memory.size_bytes,
             offset = (uint64_t)fault->offset;
    uint8_t *spare =
        bytes > ABI_MAX_ACCESS_BYTES ? (uint8_t *)worker->frame.offsets[1] : worker->spare;
    spare += ((uintptr_t)address_in(worker, fault->object, lane, offset) - (uintptr_t)spare) %
             ABI_SPARE_SLACK_BYTES;
    memset(spare, 0, bytes);
    if (site->kind == SITE_LOAD && offset + bytes < size_bytes + bytes)
        for (uint64_t i = 0; i < bytes; i++)
            if (offset + i < size_bytes)
                spare[i] = *address_in(worker, fault->object, lane, offset + i);
    return spare;
}

/* The object that an access is to be judged against. `offset` becomes one from its start. */
static uint64_t locate(const struct worker *worker, const struct abi_site *site, uint64_t number,
                       uint64_t *offset, unsigned lane)
{
    if (fault_is_near_null(*offset - (uint64_t)ABI_UNSET_OFFSET)) {
        number = OBJECT_NONE;
        *offset -= (uint64_t)ABI_UNSET_OFFSET;
    }
    *offset += worker->launch->objects[number].entry_bytes;
    if (site->is_checked && (site->is_looked_up || number == OBJECT_NONE)) {
        uintptr_t address = lookup_start(worker, number, lane) + *offset;
        /* A pointer that had strayed when it was stored may have come back by now. */
        number = number == OBJECT_NONE ? lookup_object(worker, address) : number;
        number = lookup_again(worker, number, site, address, lane);
        *offset = address - lookup_start(worker, number, lane);
    }
    return number;
}

/* The address at which `lanes` are to make an access. Records whatever is wrong with it. */
static uint8_t *judge(struct worker *worker, const struct abi_site *site, uint64_t number,
                      uint64_t offset, uint64_t lanes)
{
    unsigned lane = first_lane(lanes);
    uint64_t given = number;
    number = locate(worker, site, number, &offset, lane);
    const struct launch_object *object = &worker->launch->objects[number];
    uint64_t size_bytes = object->memory.size_bytes,
             bytes = site->component_bytes * site->component_count;
    bool is_write = site->kind != SITE_LOAD;
    struct fault fault = {
        .site = site, .object = number, .offset = (int64_t)offset, .is_fatal = is_write};
    if (site->is_checked && (bytes > size_bytes || offset > size_bytes - bytes)) {
        bool is_null = number == OBJECT_NONE ? fault_is_near_null(offset)
                                             : !object->is_in_arena && !object->memory.base;
        fault.kind = is_null ? KIND_NULL_ACCESS : KIND_OUT_OF_BOUNDS;
        host_record(worker, fault, lanes);
        return stand_in(worker, &fault, lane);
    }
    if (site->is_checked && is_write && object->memory.is_read_only) {
        /* A buffer takes the write. A constant of the program's own cannot. */
        fault.kind = KIND_READ_ONLY_WRITE;
        fault.is_fatal = number < worker->launch->code->object_count &&
                         worker->launch->code->objects[number].home != HOME_CALLER;
        uint64_t count = host_record(worker, fault, lanes);
        if (fault.is_fatal)
            return stand_in(worker, &fault, lane);
        if (count > MAX_COUNTED_READ_ONLY_WRITES)
            worker->frame.bounds[number].write_bytes = worker->frame.bounds[number].read_bytes;
    }
    if (site->is_checked && offset & (site->alignment - 1))
        host_record(worker,
                    (struct fault){.kind = KIND_MISALIGNED_ACCESS,
                                   .site = site,
                                   .object = number,
                                   .offset = (int64_t)offset},
                    lanes);
    if (number != given && is_write)
        shadow_note_write(worker, number, offset, bytes);
    return address_in(worker, number, lane, offset);
}

static void move_component(const struct abi_site *site, uint8_t *held, uint8_t *address)
{
    if (site->kind == SITE_LOAD)
        memcpy(held, address, site->component_bytes);
    else
        memcpy(address, held, site->component_bytes);
}

static uint64_t offset_in_lane(const struct abi_frame *frame, const struct abi_site *site,
                               uint64_t lane)
{
    uint64_t given = site->index_stride ? 0 : lane, step = lane * site->index_stride;
    if (site->index_kind == INDEX_WIDE)
        return frame->offsets[given] + step;
    uint32_t index;
    memcpy(&index, (const uint8_t *)frame->offsets + given * sizeof index, sizeof index);
    index += (uint32_t)step;
    return site->bias +
           site->scale * (site->index_kind == INDEX_SIGNED ? (uint64_t)(int32_t)index : index);
}

static void host_judge(struct abi_frame *frame, uint64_t site_number, uint64_t object,
                       uint64_t lanes)
{
    struct worker *worker = worker_of(frame);
    const struct abi_site *site = &worker->launch->code->sites[site_number];
    frame->answer = (uintptr_t)judge(worker, site, object, offset_in_lane(frame, site, 0), lanes);
    leave_if_stopped(worker);
}

static void host_transfer(struct abi_frame *frame, uint64_t site_number, uint64_t object,
                          uint64_t lanes)
{
    struct worker *worker = worker_of(frame);
    const struct abi_site *sites = worker->launch->code->sites, *site = &sites[site_number];
    uint64_t bytes = site->component_bytes;
    for (; lanes; lanes &= lanes - 1) {
        uint64_t lane = first_lane(lanes), offset = offset_in_lane(frame, site, lane);
        uint8_t *whole =
            site->first_member ? NULL : judge(worker, site, object, offset, lanes & -lanes);
        for (uint64_t c = 0; c < site->component_count; c++) {
            uint8_t *address = whole ? whole + c * bytes
                                     : judge(worker, &sites[site->first_member + c], object,
                                             offset + c * bytes, lanes & -lanes);
            move_component(site, frame->data + (c * site->width + lane) * bytes, address);
        }
    }
    leave_if_stopped(worker);
}

static void host_image_fault(struct abi_frame *frame, uint64_t site_number, uint64_t object,
                             uint64_t lanes)
{
    struct worker *worker = worker_of(frame);
    const struct abi_site *site = &worker->launch->code->sites[site_number];
    struct fault fault = {.kind = KIND_OUT_OF_BOUNDS,
                          .site = site,
                          .object = object,
                          .is_fatal = site->kind != SITE_LOAD,
                          .is_pixel = true};
    memcpy(fault.pixel, frame->offsets, sizeof fault.pixel);
    host_record(worker, fault, lanes);
    leave_if_stopped(worker);
}

struct printer {
    struct worker *worker;
    const struct abi_site *site;
    uint64_t lanes;
};

static size_t measure_string(void *context, const char *string, size_t limit_bytes)
{
    const struct printer *printer = context;
    struct worker *worker = printer->worker;
    uint64_t number = lookup_object(worker, (uintptr_t)string),
             size_bytes = worker->launch->objects[number].memory.size_bytes;
    uint64_t offset = (uintptr_t)string - lookup_start(worker, number, first_lane(printer->lanes));
    size_t room = offset < size_bytes ? size_bytes - offset : 0,
           length = room ? strnlen(string, MIN(room, limit_bytes)) : 0;
    if (length < room || length == limit_bytes)
        return length;
    host_record(worker,
                (struct fault){.kind = KIND_OUT_OF_BOUNDS,
                               .site = printer->site,
                               .object = number,
                               .offset = (int64_t)(offset + length)},
                printer->lanes);
    return room ? length : SIZE_MAX; /* the bytes past the end read as zero, which ends it */
}

static void host_print(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    struct launch *launch = worker->launch;
    struct printer printer = {worker, &launch->code->sites[site], lanes};
    struct printf_call call = {(const char *)frame->offsets[0], (const void *)frame->offsets[1],
                               frame->offsets[2], measure_string, &printer};
    pthread_mutex_lock(&launch->lock);
    frame->answer = (uint64_t)printf_format(&call, LIMIT_PRINTF_BYTES, &launch->output);
    pthread_mutex_unlock(&launch->lock);
    leave_if_stopped(worker);
}

static void host_cancelled(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    if (worker->launch->has_runaway)
        return;
    host_record(worker,
                (struct fault){.kind = KIND_KERNEL_TIMEOUT,
                               .site = &worker->launch->code->sites[site],
                               .is_fatal = true},
                lanes);
}

static struct fault divergence(const struct worker *worker, uint64_t region, uint64_t other_region)
{
    const struct abi_site *sites = worker->launch->code->sites;
    const uint64_t *size = worker->frame.local_size;
    return (struct fault){.kind = KIND_BARRIER_DIVERGENCE,
                          .site = &sites[region],
                          .is_fatal = true,
                          .count = 1,
                          .group_items = size[0] * size[1] * size[2],
                          .other_site = other_region == REGION_END ? NULL : &sites[other_region]};
}

static void host_diverged(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)site, (void)object, (void)lanes;
    struct worker *worker = worker_of(frame);
    struct fault fault = divergence(worker, frame->offsets[1], frame->offsets[0]);
    place_work_item(worker, (const uint64_t[3]){0}, &fault);
    host_add_fault(worker, &fault);
}

/* The first barrier that anyone waits at, and one of the program's own if there is any. */
static uint32_t first_awaited(const struct abi_site *sites, const uint32_t *regions, uint64_t count)
{
    uint32_t cut = REGION_END;
    for (uint64_t i = 0; i < count; i++) {
        if (regions[i] != REGION_END && sites[regions[i]].kind != SITE_CUT)
            return regions[i];
        cut = cut == REGION_END ? regions[i] : cut;
    }
    return cut;
}

/* Lets the work-items at the first awaited barrier go on, and ends those at any other. */
static uint32_t settle_divergence(struct worker *worker, uint32_t *regions, uint64_t count)
{
    uint64_t stray = 0, lane_dim = worker->launch->code->lane_dim, local_id[3];
    uint32_t chosen = first_awaited(worker->launch->code->sites, regions, count);
    while (regions[stray] == chosen)
        stray++;
    struct fault fault = divergence(worker, chosen, regions[stray]);
    for (uint64_t i = 0; i < count; i++) {
        fault.arrived += regions[i] == chosen;
        regions[i] = regions[i] == chosen ? chosen : REGION_END;
    }
    for (unsigned rank = 0; rank < 3; rank++) {
        unsigned dim = abi_dimension(lane_dim, rank);
        local_id[dim] = stray % worker->frame.local_size[dim];
        stray /= worker->frame.local_size[dim];
    }
    place_work_item(worker, local_id, &fault);
    /* The barriers that follow miss the same work-items, which is no news. */
    if (!worker->has_diverged)
        host_add_fault(worker, &fault);
    worker->has_diverged = true;
    return chosen;
}

static void host_choose(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)site, (void)lanes;
    uint32_t *regions = (uint32_t *)frame->bounds[object].base;
    uint64_t count = frame->local_size[0] * frame->local_size[1] * frame->local_size[2];
    bool is_agreed = !memcmp(regions, regions + 1, (count - 1) * sizeof *regions);
    frame->answer = is_agreed ? regions[0] : settle_divergence(worker_of(frame), regions, count);
    if (frame->answer == REGION_END)
        worker_of(frame)->has_diverged = false;
}

static void host_find(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)site, (void)object, (void)lanes;
    struct worker *worker = worker_of(frame);
    frame->answer = lookup_object(worker, frame->offsets[0]);
    if (frame->answer != OBJECT_NONE)
        frame->ranges[worker->found_ranges++ % ABI_RANGE_COUNT] =
            lookup_range(worker, frame->answer, frame->offsets[0]);
}

abi_host_function *const host_functions[HOST_CALL_COUNT] = {
    [HOST_JUDGE] = host_judge,
    [HOST_TRANSFER] = host_transfer,
    [HOST_IMAGE_FAULT] = host_image_fault,
    [HOST_MISUSE] = misuses_host_report,
    [HOST_PRINT] = host_print,
    [HOST_CANCELLED] = host_cancelled,
    [HOST_SPIN] = stall_host_spin,
    [HOST_DIVERGED] = host_diverged,
    [HOST_CHOOSE] = host_choose,
    [HOST_FIND] = host_find,
    [HOST_REGION] = shadow_host_region,
    [HOST_WATCH] = shadow_host_watch,
    [HOST_SYNC] = shadow_host_sync,
    [HOST_SUSPECT] = shadow_host_suspect,
    [HOST_NOTICE] = suspect_host_notice,
};
