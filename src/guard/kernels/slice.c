#include "guard/kernels/slice.h"

enum { MOST_GROWTH = 4, LARGEST_CHOSEN_GROUP = 256, ITEMS_TO_FILL_GPU_UNIT = 1024 };

static atomic_int unset_user_events;

void slice_count_user_events(int change)
{
    unset_user_events += change;
}

bool slice_is_on_gpu(const struct vendor_launch *launch)
{
    cl_device_type type = 0;
    vendor->clGetDeviceInfo(launch->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & CL_DEVICE_TYPE_GPU;
}

/* Left to itself the driver might choose differently for each piece. */
static void choose_local_size(struct vendor_launch *launch, const struct shim_kernel *kernel,
                              const struct kernel_info *info)
{
    struct range *range = &launch->range;
    size_t room = 1, extents[3] = {1, 1, 1};
    vendor->clGetKernelWorkGroupInfo((cl_kernel)kernel->tracked.handle, launch->device,
                                     CL_KERNEL_WORK_GROUP_SIZE, sizeof room, &room, NULL);
    vendor->clGetDeviceInfo(launch->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof extents, extents,
                            NULL);
    room = MIN(room, (size_t)LARGEST_CHOSEN_GROUP);
    for (unsigned dim = 0; dim < 3; dim++) {
        size_t extent = MAX(MIN(room, extents[dim]), 1);
        while (range->size[dim] % extent)
            extent--;
        range->local_size[dim] =
            info->required_local_size[0] ? info->required_local_size[dim] : extent;
        room /= extent;
    }
    range->has_local_size = true;
}

bool slice_prepare(struct vendor_launch *launch, const struct shim_kernel *kernel,
                   const struct kernel_info *info)
{
    struct range *range = &launch->range;
    if (!settings_get()->slice_ns)
        return false;
    if (!range->has_local_size)
        choose_local_size(launch, kernel, info);
    /* A driver that refuses uneven groups would do so only at the last piece. */
    for (unsigned dim = 0; dim < 3; dim++)
        if (range->size[dim] % range->local_size[dim])
            return false;
    launch->digest = digest_add(launch->digest, range->local_size, sizeof range->local_size);
    for (cl_uint i = 0; i < kernel->arg_count; i++)
        if (info->args[i].arg_class == ARG_VALUE)
            launch->digest =
                digest_add(launch->digest, kernel->args[i].bytes, kernel->args[i].size_bytes);
    return true;
}

void slice_note_speed(const struct vendor_launch *launch)
{
    struct twin *twin = launch->twin;
    if (!twin || !launch->timed_groups)
        return;
    shim_lock();
    twin->group_ns = (double)launch->timed_ns / (double)launch->timed_groups;
    twin->timed_launch = launch->digest;
    shim_unlock();
}

/* The fewest work-groups that keep the whole device busy. */
static size_t groups_in_wave(const struct vendor_launch *launch)
{
    const size_t *local_size = launch->range.local_size;
    size_t items = local_size[0] * local_size[1] * local_size[2];
    cl_uint units = 1;
    vendor->clGetDeviceInfo(launch->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units,
                            NULL);
    return MAX(units, 1U) * (slice_is_on_gpu(launch) ? MAX(ITEMS_TO_FILL_GPU_UNIT / items, 1) : 1);
}

/* How many work-groups fit in a slice, going by the latest launch; 0 if that tells nothing. */
static double estimate_groups(const struct vendor_launch *launch, bool must_be_alike)
{
    const struct twin *twin = launch->twin;
    shim_lock();
    bool is_alike = !memcmp(&twin->timed_launch, &launch->digest, sizeof launch->digest);
    double group_ns = is_alike || !must_be_alike ? twin->group_ns : 0;
    shim_unlock();
    return group_ns > 0 ? (double)settings_get()->slice_ns / group_ns : 0;
}

/* The largest box of at most `most` groups that starts at group number `done`, counting along
 * dimension 0 first. Returns its number of groups. */
static size_t cut_piece(const struct range *whole, size_t done, size_t most, struct range *piece,
                        uint64_t first_group[3])
{
    size_t count = 1;
    bool is_whole_so_far = true;
    *piece = *whole;
    for (unsigned dim = 0; dim < 3; dim++) {
        size_t groups = whole->size[dim] / whole->local_size[dim], first = done % groups;
        size_t taken = is_whole_so_far ? MAX(MIN(groups - first, most / count), 1) : 1;
        first_group[dim] = first;
        piece->offset[dim] += first * whole->local_size[dim];
        piece->size[dim] = taken * whole->local_size[dim];
        is_whole_so_far &= taken == groups;
        count *= taken;
        done /= groups;
    }
    return count;
}

static size_t describe_whole(const struct range *range, uint64_t *ranges)
{
    size_t total = 1;
    for (unsigned dim = 0; dim < 3; dim++) {
        ranges[3 * RANGE_SIZE + dim] = range->size[dim];
        ranges[3 * RANGE_OFFSET + dim] = range->offset[dim];
        total *= ranges[3 * RANGE_GROUPS + dim] = range->size[dim] / range->local_size[dim];
    }
    return total;
}

/* How many work-groups should follow a piece that has ended, which was allowed `most`. */
static double resize(struct vendor_launch *launch, size_t most)
{
    double fraction = (double)launch_time_piece(launch) / (double)settings_get()->slice_ns;
    double groups = (double)launch->last_piece_groups;
    /* The short end of a row leaves the device idle, and so seems slow. */
    if (2 * groups < (double)most && fraction < 1)
        return (double)most;
    return groups / MAX(fraction, 1.0 / (double)MOST_GROWTH);
}

cl_int slice_enqueue(struct vendor_launch *launch, cl_kernel kernel, uint64_t *words)
{
    uint32_t flags = launch->twin->variant.flags;
    uint64_t *ranges = words + portable_range_word(launch->arg_count, flags, RANGE_FIRST_GROUP, 0);
    size_t words_bytes = portable_word_count(launch->arg_count, flags) * sizeof *words;
    size_t total = describe_whole(&launch->range, ranges), wave = groups_in_wave(launch);
    bool may_wait = unset_user_events <= 0;
    double wanted = estimate_groups(launch, may_wait);
    /* Work-groups may differ in cost, so a launch that is not known to be short starts small. */
    if (may_wait && wanted < (double)total)
        wanted = 0;
    else if (wanted == 0)
        wanted = (double)total;
    for (size_t done = 0;;) {
        size_t most = wanted < (double)total ? MAX((size_t)wanted / wave, 1) * wave : total;
        struct range piece;
        launch->last_piece_groups = cut_piece(&launch->range, done, most, &piece, ranges);
        cl_int status = vendor->clSetKernelArg(kernel, launch->arg_count + 1, words_bytes, words);
        status = status ? status : launch_add_piece(launch, kernel, &piece);
        done += launch->last_piece_groups;
        if (status || done == total)
            return status;
        if (!may_wait || vendor->clWaitForEvents(1, &launch->last_piece)) {
            vendor->clFlush(launch->queue);
            continue;
        }
        wanted = resize(launch, most);
    }
}
