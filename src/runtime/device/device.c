#include "runtime/device/device.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/settings.h"
#include "cpu/grouping.h"
#include "cpu/machine.h"
#include "program/limits.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/device/platform.h"

static void destroy_device(struct object *object)
{
    struct device *device = (struct device *)object;
    free(device->partition);
    object_drop(device->parent);
}

const struct object_type device_type = {TAG_DEVICE, "device", CL_INVALID_DEVICE, destroy_device};

static struct device root;

static void imitate(const struct imitation *imitation)
{
    if (imitation->lock_step_width > 1)
        launch_set_lock_step(imitation->lock_step_width);
    grouping_set_limits(
        imitated_number(CL_DEVICE_MAX_WORK_GROUP_SIZE, LIMIT_WORK_GROUP_ITEMS),
        (uint64_t[]){imitated_item_size(0), imitated_item_size(1), imitated_item_size(2)});
}

static void create_root(void)
{
    if (imitation_get())
        imitate(imitation_get());
    root.compute_units = machine_get()->threads;
    object_init_static(&root.object, &device_type);
}

struct device *device_root(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_root);
    return &root;
}

cl_device_type device_reported_type(void)
{
    bool is_gpu = settings_get()->device_type == DEVICE_TYPE_GPU;
    return imitated_number(CL_DEVICE_TYPE, is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU);
}

bool device_can_be_partitioned(const struct device *device)
{
    return device->compute_units > 1 && !imitation_get();
}

uint64_t device_memory_bytes(void)
{
    return MIN(machine_get()->memory_bytes, machine_get()->space_bytes);
}

static uint64_t half_of(uint64_t memory_bytes)
{
    const uint64_t mebibyte = 1 << 20;
    return MAX(memory_bytes / 2 / mebibyte, 32) * mebibyte;
}

uint64_t device_max_alloc_bytes(void)
{
    return imitated_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE, half_of(device_memory_bytes()));
}

bool device_may_allocate(uint64_t size_bytes)
{
    uint64_t most_bytes = MIN(half_of(machine_get()->memory_bytes), machine_get()->space_bytes);
    return size_bytes <= imitated_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE, most_bytes);
}

cl_int device_match_type(cl_device_type type)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    /* CL_DEVICE_TYPE_ALL is 32 ones, but bindings also pass -1. */
    if ((type & CL_DEVICE_TYPE_ALL) != CL_DEVICE_TYPE_ALL && (!type || (type & ~known)))
        return refuse(CL_INVALID_DEVICE_TYPE, "0x%" PRIX64 " is not a device type", type);
    const struct settings *settings = settings_get();
    bool is_only_device = settings->is_under_run && !strcmp(settings->driver, "belay");
    if (is_only_device || (type & (device_reported_type() | CL_DEVICE_TYPE_DEFAULT)))
        return CL_SUCCESS;
    return refuse(CL_DEVICE_NOT_FOUND, "Belay's device is not of that type; under `belay run` it "
                                       "answers to every type");
}

cl_int api_get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                          cl_device_id *out, cl_uint *count_out)
{
    cl_int err = platform_check(platform);
    if (err)
        return err;
    if (out && !capacity)
        return refuse(CL_INVALID_VALUE, "devices is given, but num_entries is 0");
    if (!out && !count_out)
        return refuse(CL_INVALID_VALUE, "devices and num_devices are both NULL");
    err = device_match_type(type);
    if (out && !err)
        *out = object_handle(device_root());
    if (count_out && err != CL_INVALID_DEVICE_TYPE)
        *count_out = !err;
    return err;
}

/* ---- Sub-devices ---- */

struct partition {
    const cl_device_partition_property *words;
    size_t word_count; /* with the final zero */
    cl_uint device_count;
};

static cl_int plan_equal_parts(const struct device *parent, struct partition *plan)
{
    cl_device_partition_property units = plan->words[1];
    if (units <= 0 || plan->words[2])
        return refuse(CL_INVALID_VALUE,
                      "CL_DEVICE_PARTITION_EQUALLY takes one positive number, and then a 0");
    if (units >= parent->compute_units)
        return refuse(units > parent->compute_units ? CL_INVALID_DEVICE_PARTITION_COUNT
                                                    : CL_DEVICE_PARTITION_FAILED,
                      "the device's %u compute units cannot be split into parts of %" PRIdPTR,
                      parent->compute_units, units);
    plan->word_count = 3;
    plan->device_count = parent->compute_units / (cl_uint)units;
    return CL_SUCCESS;
}

static cl_int plan_counted_parts(const struct device *parent, struct partition *plan)
{
    cl_device_partition_property left = parent->compute_units;
    for (const cl_device_partition_property *units = &plan->words[1]; *units; units++) {
        if (*units < 0 || *units > left)
            return refuse(CL_INVALID_DEVICE_PARTITION_COUNT,
                          "the counts must be positive, and add up to at most the device's %u "
                          "compute units",
                          parent->compute_units);
        left -= *units;
        plan->device_count++;
    }
    if (!plan->device_count)
        return refuse(CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
    plan->word_count = plan->device_count + 3;
    return CL_SUCCESS;
}

static cl_int plan_partition(const struct device *parent, struct partition *plan)
{
    if (!plan->words)
        return refuse(CL_INVALID_VALUE, "properties is NULL");
    if (!device_can_be_partitioned(parent))
        return refuse(CL_INVALID_VALUE, "%s cannot be partitioned",
                      imitation_get() ? "an imitated device" : "a device of one compute unit");
    if (plan->words[0] == CL_DEVICE_PARTITION_EQUALLY)
        return plan_equal_parts(parent, plan);
    if (plan->words[0] == CL_DEVICE_PARTITION_BY_COUNTS)
        return plan_counted_parts(parent, plan);
    return refuse(CL_INVALID_VALUE, "the device is partitioned equally or by counts, not by 0x%lX",
                  (unsigned long)plan->words[0]);
}

static struct device *create_sub_device(struct device *parent, const struct partition *plan,
                                        cl_uint index)
{
    struct device *device = object_create(&device_type, sizeof *device);
    if (!device)
        return NULL;
    device->parent = object_hold(parent);
    bool is_equal = plan->words[0] == CL_DEVICE_PARTITION_EQUALLY;
    device->compute_units = (cl_uint)plan->words[is_equal ? 1 : 1 + index];
    device->partition = alloc_array(plan->word_count, sizeof *plan->words);
    if (!device->partition) {
        object_drop(device);
        return NULL;
    }
    /* Programs often end a list of counts with one zero where the spec has two. */
    memcpy(device->partition, plan->words, (plan->word_count - 1) * sizeof *plan->words);
    device->partition_words = plan->word_count;
    return device;
}

static cl_int create_sub_devices(struct device *parent, const struct partition *plan,
                                 cl_device_id *out)
{
    for (cl_uint i = 0; i < plan->device_count; i++) {
        struct device *device = create_sub_device(parent, plan, i);
        if (!device) {
            while (i--)
                runtime_clReleaseDevice(out[i]);
            return refuse_no_memory();
        }
        out[i] = object_publish(device);
    }
    return CL_SUCCESS;
}

cl_int api_create_sub_devices(struct device *parent, const cl_device_partition_property *properties,
                              cl_uint capacity, cl_device_id *out, cl_uint *count_out)
{
    struct partition plan = {.words = properties};
    cl_int err = plan_partition(parent, &plan);
    if (err)
        return err;
    if (out && capacity < plan.device_count)
        return refuse(CL_INVALID_VALUE, "the partition makes %u sub-devices, but num_devices is %u",
                      plan.device_count, capacity);
    err = out ? create_sub_devices(parent, &plan, out) : CL_SUCCESS;
    if (!err && count_out)
        *count_out = plan.device_count;
    return err;
}

/* ---- Timers: the device's clock is the host's ---- */

cl_int api_get_device_and_host_timer(struct device *device, cl_ulong *device_ns, cl_ulong *host_ns)
{
    (void)device;
    if (!device_ns || !host_ns)
        return refuse(CL_INVALID_VALUE, "a timestamp pointer is NULL");
    *device_ns = *host_ns = clock_now_ns();
    return CL_SUCCESS;
}

cl_int api_get_host_timer(struct device *device, cl_ulong *host_ns)
{
    return api_get_device_and_host_timer(device, host_ns, host_ns);
}
