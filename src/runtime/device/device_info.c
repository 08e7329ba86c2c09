/* clGetDeviceInfo. */
#include <stdio.h>

#include "base/text.h"
#include "cpu/machine.h"
#include "program/limits.h"
#include "runtime/core/api.h"
#include "runtime/device/device.h"
#include "runtime/device/imitated.h"
#include "runtime/device/platform.h"

enum {
    FP_CONFIG = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA,
    FP_DIRECTED_ROUNDING = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF,
    ATOMIC_CAPABILITIES = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                          CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                          CL_DEVICE_ATOMIC_SCOPE_DEVICE,
    /* Programs size tables by these, and some allocate the whole of them. */
    CONSTANT_BUFFER_BYTES = 16 << 20,
    GLOBAL_VARIABLE_BYTES = 16 << 20,
};

/* The answers that depend on the machine or the settings. */
struct facts {
    const struct device *device;
    const char *name;
    cl_platform_id platform;
    cl_device_type type;
    cl_uint vendor_id, compute_units, max_sub_devices, cache_line_bytes, reference_count;
    size_t item_sizes[3];
    cl_ulong memory_bytes, max_alloc_bytes, cache_bytes;
    struct device *parent;
};

static const struct device *device_of(const void *facts)
{
    return ((const struct facts *)facts)->device;
}

static cl_int reply_clock(const void *facts, struct reply reply)
{
    (void)facts;
    return reply_uint(reply, machine_clock_mhz());
}

static cl_int reply_il_names(const void *facts, struct reply reply)
{
    (void)facts;
    struct feature_list ils = imitation_ils();
    struct text names = {0};
    for (size_t i = 0; i < ils.count; i++)
        text_printf(&names, "%s%s_%u.%u", i ? " " : "", ils.items[i].name,
                    CL_VERSION_MAJOR(ils.items[i].version), CL_VERSION_MINOR(ils.items[i].version));
    return reply_text(reply, &names);
}

static cl_int reply_partition_properties(const void *facts, struct reply reply)
{
    const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY,
                                                 CL_DEVICE_PARTITION_BY_COUNTS};
    return device_can_be_partitioned(device_of(facts)) ? reply_bytes(reply, ways, sizeof ways)
                                                       : reply_ulong(reply, 0);
}

static cl_int reply_partition_type(const void *facts, struct reply reply)
{
    const struct device *device = device_of(facts);
    return reply_bytes(reply, device->partition,
                       device->partition_words * sizeof *device->partition);
}

static const struct info_row device_info[] = {
    /* What it is */
    {CL_DEVICE_TYPE, FIELD(struct facts, type)},
    {CL_DEVICE_PLATFORM, FIELD(struct facts, platform)},
    {CL_DEVICE_NAME, STRING_FIELD(struct facts, name)},
    {CL_DEVICE_VENDOR, STRING(PLATFORM_NAME)},
    {CL_DEVICE_VENDOR_ID, FIELD(struct facts, vendor_id)},
    {CL_DRIVER_VERSION, STRING(BELAY_VERSION)},
    {CL_DEVICE_PROFILE, STRING(PLATFORM_PROFILE)},
    {CL_DEVICE_VERSION, STRING(PLATFORM_VERSION)},
    {CL_DEVICE_NUMERIC_VERSION, CONSTANT(cl_version, PLATFORM_NUMERIC_VERSION)},
    /* No version has been submitted to Khronos. */
    {CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, STRING("v0000-01-01-00")},
    {CL_DEVICE_EXTENSIONS, .compute = platform_reply_extensions},
    {CL_DEVICE_EXTENSIONS_WITH_VERSION, FEATURES(imitation_extensions)},
    {CL_DEVICE_AVAILABLE, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_ENDIAN_LITTLE, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_ADDRESS_BITS, CONSTANT(cl_uint, 64)},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, .compute = reply_clock},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, CONSTANT(cl_bool, CL_FALSE)},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, CONSTANT(cl_bool, CL_TRUE)},

    /* The compiler */
    {CL_DEVICE_COMPILER_AVAILABLE, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_LINKER_AVAILABLE, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_OPENCL_C_VERSION, STRING("OpenCL C 1.2 " PLATFORM_NAME)},
    {CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, CONSTANT(cl_version, CL_MAKE_VERSION(1, 2, 0))},
    {CL_DEVICE_OPENCL_C_ALL_VERSIONS, FEATURES(imitation_language_versions)},
    {CL_DEVICE_OPENCL_C_FEATURES, FEATURES(imitation_language)},
    {CL_DEVICE_IL_VERSION, .compute = reply_il_names},
    {CL_DEVICE_ILS_WITH_VERSION, FEATURES(imitation_ils)},
    {CL_DEVICE_BUILT_IN_KERNELS, STRING("")},
    {CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, EMPTY},
    {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, CONSTANT(size_t, LIMIT_PRINTF_BYTES)},

    /* Execution */
    {CL_DEVICE_MAX_COMPUTE_UNITS, FIELD(struct facts, compute_units)},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, CONSTANT(cl_uint, 3)},
    {CL_DEVICE_MAX_WORK_ITEM_SIZES, FIELD(struct facts, item_sizes)},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, CONSTANT(size_t, LIMIT_WORK_GROUP_ITEMS)},
    {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, CONSTANT(size_t, PREFERRED_GROUP_MULTIPLE)},
    {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, CONSTANT(cl_bool, CL_TRUE)},
    /* Without vectors, a sub-group is one work-item. */
    {CL_DEVICE_MAX_NUM_SUB_GROUPS, CONSTANT(cl_uint, LIMIT_WORK_GROUP_ITEMS)},
    {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, CONSTANT(cl_bool, CL_FALSE)},
    {CL_DEVICE_MAX_PARAMETER_SIZE, CONSTANT(size_t, LIMIT_PARAMETER_BYTES)},
    {CL_DEVICE_EXECUTION_CAPABILITIES,
     CONSTANT(cl_device_exec_capabilities, CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL)},
    {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CONSTANT(cl_command_queue_properties, QUEUE_PROPERTIES)},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, CONSTANT(size_t, 1)},

    /* Numbers. Kernels are vectorised across work-items, so scalar code is the preferred kind. */
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_HALF_FP_CONFIG, CONSTANT(cl_device_fp_config, FP_CONFIG)},
    {CL_DEVICE_SINGLE_FP_CONFIG,
     CONSTANT(cl_device_fp_config,
              FP_CONFIG | FP_DIRECTED_ROUNDING | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)},
    {CL_DEVICE_DOUBLE_FP_CONFIG, CONSTANT(cl_device_fp_config, FP_CONFIG | FP_DIRECTED_ROUNDING)},

    /* Memory */
    {CL_DEVICE_GLOBAL_MEM_SIZE, FIELD(struct facts, memory_bytes)},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, FIELD(struct facts, max_alloc_bytes)},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, CONSTANT(cl_device_mem_cache_type, CL_READ_WRITE_CACHE)},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, FIELD(struct facts, cache_bytes)},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, FIELD(struct facts, cache_line_bytes)},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, CONSTANT(cl_uint, (uint64_t)8 * BUFFER_ALIGNMENT)},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, CONSTANT(cl_uint, BUFFER_ALIGNMENT)},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, CONSTANT(cl_ulong, CONSTANT_BUFFER_BYTES)},
    {CL_DEVICE_MAX_CONSTANT_ARGS, CONSTANT(cl_uint, 256)},
    {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, CONSTANT(size_t, GLOBAL_VARIABLE_BYTES)},
    {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, CONSTANT(size_t, GLOBAL_VARIABLE_BYTES)},
    {CL_DEVICE_LOCAL_MEM_TYPE, CONSTANT(cl_device_local_mem_type, CL_GLOBAL)},
    {CL_DEVICE_LOCAL_MEM_SIZE, CONSTANT(cl_ulong, LIMIT_LOCAL_BYTES)},
    {CL_DEVICE_SVM_CAPABILITIES,
     CONSTANT(cl_device_svm_capabilities,
              CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER)},
    {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
     CONSTANT(cl_device_atomic_capabilities, ATOMIC_CAPABILITIES)},
    {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
     CONSTANT(cl_device_atomic_capabilities,
              ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)},
    {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, CONSTANT(cl_uint, 0)},

    /* Images */
    {CL_DEVICE_IMAGE_SUPPORT, CONSTANT(cl_bool, CL_TRUE)},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, CONSTANT(cl_uint, 128)},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, CONSTANT(cl_uint, 64)},
    {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, CONSTANT(cl_uint, 64)},
    {CL_DEVICE_MAX_SAMPLERS, CONSTANT(cl_uint, 32)},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, CONSTANT(size_t, IMAGE_2D_MAX_SIDE)},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, CONSTANT(size_t, IMAGE_2D_MAX_SIDE)},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, CONSTANT(size_t, IMAGE_3D_MAX_SIDE)},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, CONSTANT(size_t, IMAGE_3D_MAX_SIDE)},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, CONSTANT(size_t, IMAGE_3D_MAX_SIDE)},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, CONSTANT(size_t, IMAGE_MAX_LAYERS)},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, CONSTANT(size_t, IMAGE_BUFFER_MAX_PIXELS)},
    {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, CONSTANT(cl_uint, 1)},
    {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, CONSTANT(cl_uint, 1)},

    /* Sub-devices */
    {CL_DEVICE_PARENT_DEVICE, HANDLE(struct facts, parent)},
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, FIELD(struct facts, max_sub_devices)},
    {CL_DEVICE_PARTITION_PROPERTIES, .compute = reply_partition_properties},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, CONSTANT(cl_device_affinity_domain, 0)},
    {CL_DEVICE_PARTITION_TYPE, .compute = reply_partition_type},
    {CL_DEVICE_REFERENCE_COUNT, FIELD(struct facts, reference_count)},

    /* Not offered: pipes and device-side queues */
    {CL_DEVICE_PIPE_SUPPORT, CONSTANT(cl_bool, CL_FALSE)},
    {CL_DEVICE_MAX_PIPE_ARGS, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_PIPE_MAX_PACKET_SIZE, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CONSTANT(cl_device_device_enqueue_capabilities, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CONSTANT(cl_command_queue_properties, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_MAX_ON_DEVICE_QUEUES, CONSTANT(cl_uint, 0)},
    {CL_DEVICE_MAX_ON_DEVICE_EVENTS, CONSTANT(cl_uint, 0)},
};

cl_int api_get_device_info(struct device *device, cl_device_info name, struct reply reply)
{
    const struct machine *machine = machine_get();
    char full_name[sizeof machine->processor.name + 16];
    (void)snprintf(full_name, sizeof full_name, PLATFORM_NAME " on %s", machine->processor.name);
    struct facts facts = {
        .device = device,
        .name = full_name,
        .platform = platform_handle(),
        .type = device_reported_type(),
        .vendor_id = machine->processor.vendor_id,
        .compute_units = device->compute_units,
        .max_sub_devices = device_can_be_partitioned(device) ? device->compute_units : 0,
        .cache_line_bytes = machine->cache_line_bytes,
        .reference_count = object_reference_count(device),
        .item_sizes = {LIMIT_WORK_GROUP_ITEMS, LIMIT_WORK_GROUP_ITEMS, LIMIT_WORK_GROUP_ITEMS},
        .memory_bytes = device_memory_bytes(),
        .max_alloc_bytes = device_max_alloc_bytes(),
        .cache_bytes = machine->cache_bytes,
        .parent = device->parent,
    };
    return imitated_answer(INFO_TABLE("device", device_info), &facts, name, reply);
}
