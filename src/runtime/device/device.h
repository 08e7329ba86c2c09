/* The CPU device and its sub-devices. A sub-device is a share of the pool's threads: its commands
 * use no more of them at once than it has compute units. */
#ifndef BELAY_RUNTIME_DEVICE_DEVICE_H
#define BELAY_RUNTIME_DEVICE_DEVICE_H

#include "runtime/core/object.h"

enum {
    QUEUE_PROPERTIES = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE,
    PREFERRED_GROUP_MULTIPLE = 16, /* work-items: whole vectors on every instruction set */
    IMAGE_2D_MAX_SIDE = 16384,
    IMAGE_3D_MAX_SIDE = 2048,
    IMAGE_MAX_LAYERS = 2048,
    IMAGE_BUFFER_MAX_PIXELS = 1 << 27,
};

struct device {
    struct object object;
    struct device *parent; /* NULL for the root */
    cl_uint compute_units; /* its threads, whatever number an imitated device reports */
    cl_device_partition_property *partition; /* the list that made it */
    size_t partition_words;
};

extern const struct object_type device_type;

static inline struct device *device_acquire(cl_device_id handle)
{
    return object_acquire(&device_type, handle);
}

struct device *device_root(void);
cl_device_type device_reported_type(void);
bool device_can_be_partitioned(const struct device *device);
uint64_t device_memory_bytes(void);
uint64_t device_max_alloc_bytes(void);
/* Whether to attempt an allocation. This allows more than device_max_alloc_bytes() where only
 * ulimit has lowered that figure, since a larger block may still fit. */
bool device_may_allocate(uint64_t size_bytes);

/* CL_SUCCESS if the device answers to `type`, as clGetDeviceIDs takes it. */
cl_int device_match_type(cl_device_type type);

#endif
