/* How kernels see images and samplers. Included from C and from OpenCL C. */
#ifndef BELAY_PROGRAM_IMAGE_INFO_H
#define BELAY_PROGRAM_IMAGE_INFO_H

/* Indices into an image's description. Unused extents are 1. The layers of an array of either kind
 * are its IMAGE_DEPTH, and lie IMAGE_SLICE_PITCH bytes apart. */
enum image_field {
    IMAGE_FORMAT, /* channel order << 16 | channel data type, as the API numbers them */
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_DEPTH,
    IMAGE_ROW_PITCH,
    IMAGE_SLICE_PITCH,
    IMAGE_FIELD_COUNT
};

/* A sampler is the CLK_* bits of Clang's opencl-c-base.h, whether the host or a kernel made it. */
enum sampler_bits {
    SAMPLER_NORMALIZED = 1,
    SAMPLER_ADDRESS_NONE = 0,
    SAMPLER_ADDRESS_CLAMP_TO_EDGE = 2,
    SAMPLER_ADDRESS_CLAMP = 4,
    SAMPLER_ADDRESS_REPEAT = 6,
    SAMPLER_ADDRESS_MIRRORED_REPEAT = 8,
    SAMPLER_ADDRESS_MASK = 14,
    SAMPLER_FILTER_NEAREST = 0x10,
    SAMPLER_FILTER_LINEAR = 0x20,
};

#endif
