#ifndef BELAY_RUNTIME_MEMORY_SAMPLER_H
#define BELAY_RUNTIME_MEMORY_SAMPLER_H

#include "runtime/device/context.h"

struct sampler {
    struct object object;
    struct context *context;
    struct property_list properties;
    cl_bool is_normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint32_t bits; /* as kernels see it: enum sampler_bits */
};

extern const struct object_type sampler_type;

#endif
