#include "cpu/misuses.h"

#include "base/box.h"
#include "base/settings.h"
#include "cpu/stop.h"
#include "program/image_format.h"
#include "program/misuse.h"

/* Two images may be the halves of one array of the host's, with their rows interleaved. */
static struct box box_of(const struct arg_info *arg, struct launch_memory memory,
                         const uint64_t *image)
{
    if (arg->arg_class != ARG_IMAGE)
        return box_of_range((uintptr_t)memory.base, memory.base ? memory.size_bytes : 0);
    size_t pixel_bytes = image_format_pixel_bytes(image_format_of_field(image[IMAGE_FORMAT]));
    size_t region[] = {image[IMAGE_WIDTH] * pixel_bytes, image[IMAGE_HEIGHT], image[IMAGE_DEPTH]};
    return box_of_rect((size_t[]){(uintptr_t)memory.base, 0, 0}, region, image[IMAGE_ROW_PITCH],
                       image[IMAGE_SLICE_PITCH]);
}

static void find_aliased(const struct launch_request *request, unsigned count, uint32_t *aliased)
{
    const struct arg_info *infos = request->kernel->args;
    const struct launch_arg *args = request->args;
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = 0; k < count; k++)
            if (misuse_is_conflict(&infos[i], &infos[k]) &&
                box_overlaps(box_of(&infos[i], args[i].memory, args[i].image),
                             box_of(&infos[k], args[k].memory, args[k].image))) {
                variant_add_arg(aliased, i);
                variant_add_arg(aliased, k);
            }
}

struct variant_misuses misuses_foresee(const struct launch_request *request, bool is_disjoint)
{
    struct variant_misuses misuses = {.kinds =
                                          (uint32_t)(settings_get()->checks & KINDS_OF_MISUSE)};
    unsigned count = request->args ? MIN(request->kernel->arg_count, VARIANT_MAX_ARGS) : 0;
    for (unsigned i = 0; i < count && (misuses.kinds & KIND_BIT(KIND_WRITE_ONLY_READ)); i++)
        if (request->args[i].memory.is_write_only && request->kernel->args[i].may_be_read)
            variant_add_arg(misuses.write_only, i);
    if (!is_disjoint && (misuses.kinds & KIND_BIT(KIND_IMAGE_MISUSE)))
        find_aliased(request, count, misuses.aliased);
    return misuses;
}

/* These never hold a launch up, so the monitor need not hear of them. */
void misuses_host_report(struct abi_frame *frame, uint64_t site, uint64_t object, uint64_t lanes)
{
    (void)object;
    struct worker *worker = worker_of(frame);
    struct fault fault =
        misuse_fault(&worker->launch->code->sites[site], (int64_t)frame->offsets[0]);
    frame->reported[site % ABI_REPORTED_COUNT] = (uint32_t)site;
    worker->has_reported = true;
    host_place_lane(worker, (unsigned)__builtin_ctzll(lanes), &fault);
    enum misuse what = (enum misuse)fault.site->misuse.what;
    if (what != MISUSE_ALIASED_READ && what != MISUSE_ALIASED_WRITE)
        stop_at_fault(worker->launch, &fault);
    faults_add(&worker->faults, &fault);
}

static bool are_aliased(const void *data, unsigned read, unsigned written)
{
    const struct launch *launch = data;
    const struct arg_info *infos = launch->request.kernel->args;
    const struct launch_object *args = launch->objects + OBJECT_FIRST_ARG;
    return misuse_is_conflict(&infos[read], &infos[written]) &&
           box_overlaps(box_of(&infos[read], args[read].memory, args[read].image),
                        box_of(&infos[written], args[written].memory, args[written].image));
}

void misuses_finish(struct launch *launch)
{
    misuse_pair(&launch->faults, are_aliased, launch);
}
