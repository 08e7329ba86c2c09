/* A launch's images and samplers in the terms of the API. */
#ifndef BELAY_LAUNCH_OBJECTS_H
#define BELAY_LAUNCH_OBJECTS_H

#include "launch/value.h"
#include "program/image_format.h"

struct value_image {
    cl_image_format format;
    cl_image_desc description; /* without pitches */
    size_t region[3];          /* that takes in all of it */
    size_t pixel_bytes, packed_bytes;
};

/* Of the argument with that index, which is an image. */
struct value_image value_image_of(const struct launch_value *value, size_t index);
/* The type of image that an argument is declared as. */
cl_mem_object_type value_image_type(const struct arg_info *declared);
/* Where a row of an image starts in its block. Rows count on through the slices. */
uint64_t value_row_offset(const struct value_arg *arg, uint64_t row);
/* Copies an image's pixels from its block to memory in which the rows have no padding, or back. */
void value_pack_image(const struct value_arg *arg, const char *block, char *packed);
void value_unpack_image(const struct value_arg *arg, const char *packed, char *block);

struct value_sampler {
    cl_bool is_normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
};

struct value_sampler value_sampler_of(uint32_t bits);
uint32_t value_sampler_bits(struct value_sampler sampler);

/* CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY or CL_MEM_READ_WRITE. */
cl_mem_flags value_access_of(const struct value_arg *arg);

/* The first argument that is the same memory object as this one, which may be itself. */
size_t value_first_alias(const struct launch_value *value, size_t index);

#endif
