#ifndef BELAY_RUNTIME_MEMORY_IMAGE_H
#define BELAY_RUNTIME_MEMORY_IMAGE_H

#include "runtime/memory/transfer.h"

/* One of the six types of image. */
struct image_shape {
    cl_mem_object_type type;
    const char *kernel_types[2]; /* in OpenCL C; the second is for depth images, or NULL */
    unsigned dimensions;         /* without the layers */
    bool is_array;
    size_t max_side;
};

const struct image_shape *image_shape_of(cl_mem_object_type type); /* NULL if it is no image */
const struct image_shape *image_shape_named(const char *kernel_type);

static inline bool image_has_slices(const struct image_shape *shape)
{
    return shape->dimensions == 3 || shape->is_array;
}

/* Checks an origin and a region, as the API gives them, and finds those pixels. */
cl_int image_locate(struct mem *image, const size_t *origin, const size_t *region,
                    struct transfer_box *box, struct place *place);

#endif
