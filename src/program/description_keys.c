/* The keys that a description may have. */
#include <strings.h>

#include "program/description.h"

#define NAMED(constant) {#constant, constant}
#define KEY(query, ...) {#query, query, __VA_ARGS__}

static const struct key_constant truths[] = {NAMED(CL_FALSE), NAMED(CL_TRUE), {0}};
static const struct key_constant device_types[] = {
    NAMED(CL_DEVICE_TYPE_DEFAULT),     NAMED(CL_DEVICE_TYPE_CPU),    NAMED(CL_DEVICE_TYPE_GPU),
    NAMED(CL_DEVICE_TYPE_ACCELERATOR), NAMED(CL_DEVICE_TYPE_CUSTOM), {0}};
static const struct key_constant roundings[] = {NAMED(CL_FP_DENORM),
                                                NAMED(CL_FP_INF_NAN),
                                                NAMED(CL_FP_ROUND_TO_NEAREST),
                                                NAMED(CL_FP_ROUND_TO_ZERO),
                                                NAMED(CL_FP_ROUND_TO_INF),
                                                NAMED(CL_FP_FMA),
                                                NAMED(CL_FP_SOFT_FLOAT),
                                                NAMED(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
                                                {0}};
static const struct key_constant svm_kinds[] = {NAMED(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER),
                                                NAMED(CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
                                                NAMED(CL_DEVICE_SVM_FINE_GRAIN_SYSTEM),
                                                NAMED(CL_DEVICE_SVM_ATOMICS),
                                                {0}};
static const struct key_constant atomics[] = {
    NAMED(CL_DEVICE_ATOMIC_ORDER_RELAXED),     NAMED(CL_DEVICE_ATOMIC_ORDER_ACQ_REL),
    NAMED(CL_DEVICE_ATOMIC_ORDER_SEQ_CST),     NAMED(CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
    NAMED(CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP),  NAMED(CL_DEVICE_ATOMIC_SCOPE_DEVICE),
    NAMED(CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES), {0}};
static const struct key_constant queue_kinds[] = {
    NAMED(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), NAMED(CL_QUEUE_PROFILING_ENABLE), {0}};
static const struct key_constant kernel_kinds[] = {
    NAMED(CL_EXEC_KERNEL), NAMED(CL_EXEC_NATIVE_KERNEL), {0}};
static const struct key_constant caches[] = {
    NAMED(CL_NONE), NAMED(CL_READ_ONLY_CACHE), NAMED(CL_READ_WRITE_CACHE), {0}};
static const struct key_constant local_kinds[] = {
    NAMED(CL_NONE), NAMED(CL_LOCAL), NAMED(CL_GLOBAL), {0}};

#define TRUTH(use) KEY_BOOL, use, .constants = truths
#define HALF .needs = "cl_khr_fp16"
#define DOUBLE .needs = "cl_khr_fp64"
#define IMAGES .needs = "__opencl_c_images"
#define NVIDIA .needs = "cl_nv_device_attribute_query"

/* Beyond these, the size of an image could overflow, or its coordinates an int. */
enum { MOST_SIDE = 1 << 16, MOST_BUFFER_PIXELS = 1 << 30 };

const struct description_key description_keys[] = {
    {"BELAY_DEVICE_FORMAT", KEY_FORMAT, KEY_UINT, KEY_INDIRECT, .least = 1},
    {"BELAY_LOCK_STEP_WIDTH", KEY_LOCK_STEP_WIDTH, KEY_UINT, KEY_INDIRECT, .least = 1},
    {"BELAY_PRIVATE_MEM_SIZE", KEY_PRIVATE_MEM_SIZE, KEY_ULONG, .use = KEY_INDIRECT},

    /* What it is */
    KEY(CL_DEVICE_NAME, KEY_STRING, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_TYPE, KEY_BITS, .least = CL_DEVICE_TYPE_CPU, .constants = device_types),
    KEY(CL_DEVICE_VENDOR, .type = KEY_STRING),
    KEY(CL_DEVICE_VENDOR_ID, .type = KEY_UINT),
    KEY(CL_DRIVER_VERSION, .type = KEY_STRING),
    KEY(CL_DEVICE_VERSION, KEY_STRING, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_MAX_CLOCK_FREQUENCY, .type = KEY_UINT),
    KEY(CL_DEVICE_ERROR_CORRECTION_SUPPORT, TRUTH(KEY_AS_GIVEN)),

    /* The language */
    KEY(CL_DEVICE_EXTENSIONS, KEY_WORDS, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_OPENCL_C_VERSION, KEY_STRING, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_OPENCL_C_ALL_VERSIONS, KEY_VERSIONS, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_OPENCL_C_FEATURES, KEY_VERSIONS, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_IL_VERSION, KEY_WORDS, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, TRUTH(KEY_COMMON),
        .needs = "__opencl_c_generic_address_space"),
    KEY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, TRUTH(KEY_COMMON),
        .needs = "__opencl_c_work_group_collective_functions"),
    KEY(CL_DEVICE_PRINTF_BUFFER_SIZE, KEY_ULONG, .use = KEY_LESSER),

    /* Execution */
    KEY(CL_DEVICE_MAX_COMPUTE_UNITS, KEY_UINT, .least = 1),
    KEY(CL_DEVICE_MAX_WORK_ITEM_SIZES, KEY_SIZES, KEY_LESSER, .least = 1),
    KEY(CL_DEVICE_MAX_WORK_GROUP_SIZE, KEY_ULONG, KEY_LESSER, .least = 1),
    KEY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, .type = KEY_ULONG),
    KEY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, TRUTH(KEY_COMMON)),
    KEY(CL_DEVICE_MAX_NUM_SUB_GROUPS, KEY_UINT, KEY_LESSER, .needs = "__opencl_c_subgroups"),
    KEY(CL_DEVICE_MAX_PARAMETER_SIZE, KEY_ULONG, .least = 1),
    KEY(CL_DEVICE_EXECUTION_CAPABILITIES, KEY_BITS, KEY_COMMON, .constants = kernel_kinds),
    KEY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, KEY_BITS, KEY_COMMON, .constants = queue_kinds),
    KEY(CL_DEVICE_PROFILING_TIMER_RESOLUTION, .type = KEY_ULONG),

    /* Numbers */
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, .type = KEY_UINT),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, .type = KEY_UINT),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, .type = KEY_UINT),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, .type = KEY_UINT),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, KEY_UINT, HALF),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, .type = KEY_UINT),
    KEY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, KEY_UINT, DOUBLE),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, .type = KEY_UINT),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, .type = KEY_UINT),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, .type = KEY_UINT),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, .type = KEY_UINT),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, KEY_UINT, HALF),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, .type = KEY_UINT),
    KEY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, KEY_UINT, DOUBLE),
    KEY(CL_DEVICE_HALF_FP_CONFIG, KEY_BITS, KEY_COMMON, HALF, .constants = roundings),
    KEY(CL_DEVICE_SINGLE_FP_CONFIG, KEY_BITS, KEY_COMMON, .constants = roundings),
    KEY(CL_DEVICE_DOUBLE_FP_CONFIG, KEY_BITS, KEY_COMMON, DOUBLE, .constants = roundings),

    /* Memory */
    KEY(CL_DEVICE_GLOBAL_MEM_SIZE, KEY_ULONG, KEY_LESSER, .least = 1),
    KEY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, KEY_ULONG, KEY_LESSER, .least = 1),
    KEY(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, KEY_CHOICE, .constants = caches),
    KEY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, .type = KEY_ULONG),
    KEY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, .type = KEY_UINT),
    KEY(CL_DEVICE_HOST_UNIFIED_MEMORY, TRUTH(KEY_AS_GIVEN)),
    KEY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, KEY_UINT, KEY_GREATER, .least = 8),
    KEY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, .type = KEY_ULONG),
    KEY(CL_DEVICE_MAX_CONSTANT_ARGS, .type = KEY_UINT),
    KEY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, KEY_ULONG, KEY_LESSER,
        .needs = "__opencl_c_program_scope_global_variables"),
    KEY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, KEY_ULONG, .use = KEY_LESSER),
    KEY(CL_DEVICE_LOCAL_MEM_TYPE, KEY_CHOICE, .constants = local_kinds),
    KEY(CL_DEVICE_LOCAL_MEM_SIZE, KEY_ULONG, .use = KEY_LESSER),
    KEY(CL_DEVICE_SVM_CAPABILITIES, KEY_BITS, KEY_COMMON, .constants = svm_kinds),
    KEY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, KEY_BITS, KEY_COMMON, .constants = atomics),
    KEY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, KEY_BITS, KEY_COMMON, .constants = atomics),

    /* Images */
    KEY(CL_DEVICE_IMAGE_SUPPORT, TRUTH(KEY_COMMON), IMAGES),
    KEY(CL_DEVICE_MAX_READ_IMAGE_ARGS, KEY_UINT, IMAGES),
    KEY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, KEY_UINT, IMAGES),
    KEY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, KEY_UINT, .needs = "__opencl_c_read_write_images"),
    KEY(CL_DEVICE_MAX_SAMPLERS, KEY_UINT, IMAGES),
    KEY(CL_DEVICE_IMAGE2D_MAX_WIDTH, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE3D_MAX_WIDTH, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE3D_MAX_DEPTH, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, KEY_ULONG, .most = MOST_SIDE, IMAGES),
    KEY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, KEY_ULONG, .most = MOST_BUFFER_PIXELS, IMAGES),
    KEY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, KEY_UINT, .needs = "cl_khr_image2d_from_buffer"),
    KEY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, KEY_UINT, .needs = "cl_khr_image2d_from_buffer"),

    /* Vendors' own */
    KEY(CL_DEVICE_WAVEFRONT_WIDTH_AMD, KEY_UINT, .use = KEY_INDIRECT),
    KEY(CL_DEVICE_WARP_SIZE_NV, KEY_UINT, NVIDIA),
    KEY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, KEY_UINT, NVIDIA),
    KEY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, KEY_UINT, NVIDIA),
    KEY(CL_DEVICE_REGISTERS_PER_BLOCK_NV, KEY_UINT, NVIDIA),
    KEY(CL_DEVICE_GPU_OVERLAP_NV, TRUTH(KEY_AS_GIVEN), NVIDIA),
    KEY(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, TRUTH(KEY_AS_GIVEN), NVIDIA),
    KEY(CL_DEVICE_INTEGRATED_MEMORY_NV, TRUTH(KEY_AS_GIVEN), NVIDIA),
    {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", KEY_ASYNC_ENGINE_COUNT_NV, KEY_UINT, NVIDIA},
    {"CL_DEVICE_PCI_BUS_ID_NV", KEY_PCI_BUS_ID_NV, KEY_UINT, NVIDIA},
    {"CL_DEVICE_PCI_SLOT_ID_NV", KEY_PCI_SLOT_ID_NV, KEY_UINT, NVIDIA},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", KEY_PCI_DOMAIN_ID_NV, KEY_UINT, NVIDIA},
    {0},
};
_Static_assert(COUNT(description_keys) <= DESCRIPTION_MOST_KEYS, "each key needs a value");

const struct description_key *description_key_of(cl_device_info query)
{
    for (const struct description_key *key = description_keys; key->name; key++)
        if (key->query == query)
            return key;
    return NULL;
}

/* What Belay's device cannot change, cannot offer, or works out from other keys. */
static const char *const idle_prefixes[] = {
    "CL_PLATFORM_",
    "CL_ICDL_",
    "CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE",
    "CL_DEVICE_ADDRESS_BITS",
    "CL_DEVICE_AVAILABLE",
    "CL_DEVICE_BUILT_IN_KERNELS",
    "CL_DEVICE_COMPILER_AVAILABLE",
    "CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES",
    "CL_DEVICE_ENDIAN_LITTLE",
    "CL_DEVICE_EXTENSIONS_WITH_VERSION",
    "CL_DEVICE_ILS_WITH_VERSION",
    "CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED",
    "CL_DEVICE_LINKER_AVAILABLE",
    "CL_DEVICE_MAX_ON_DEVICE_",
    "CL_DEVICE_MAX_PIPE_ARGS",
    "CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS",
    "CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE",
    "CL_DEVICE_NUMERIC_VERSION",
    "CL_DEVICE_PARTITION_",
    "CL_DEVICE_PIPE_",
    "CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT",
    "CL_DEVICE_PREFERRED_INTEROP_USER_SYNC",
    "CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT",
    "CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT",
    "CL_DEVICE_PROFILE",
    "CL_DEVICE_QUEUE_ON_DEVICE_",
    "CL_DEVICE_QUEUE_PROPERTIES",
    "CL_DEVICE_SPIR_VERSIONS",
    "CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS",
};

static const char *const extension_suffixes[] = {"_KHR", "_EXT",   "_AMD", "_ALTERA", "_ARM",
                                                 "_IMG", "_INTEL", "_NV",  "_POCL",   "_QCOM"};

bool description_is_idle_name(const char *name)
{
    for (size_t i = 0; i < COUNT(idle_prefixes); i++)
        if (!strncasecmp(name, idle_prefixes[i], strlen(idle_prefixes[i])))
            return true;
    const char *suffix = strrchr(name, '_');
    for (size_t i = 0; suffix && i < COUNT(extension_suffixes); i++)
        if (!strcasecmp(suffix, extension_suffixes[i]))
            return true;
    return false;
}
