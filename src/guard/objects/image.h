/* The geometry of images. Each box is empty if the guard does not know the image's format. */
#ifndef BELAY_GUARD_OBJECTS_IMAGE_H
#define BELAY_GUARD_OBJECTS_IMAGE_H

#include "guard/objects/mem.h"

size_t image_host_bytes(const cl_image_format *format, const cl_image_desc *description);
void image_describe(struct guarded_mem *image, cl_mem_flags flags, const cl_image_format *format,
                    const cl_image_desc *description);

/* A region of the image itself, in host memory with the given pitches, and packed in a buffer. */
struct box image_box(const struct guarded_mem *image, const size_t origin[3],
                     const size_t region[3]);
struct box image_host_box(const struct guarded_mem *image, const size_t region[3], size_t row_pitch,
                          size_t slice_pitch);
struct box image_packed_box(const struct guarded_mem *image, const size_t region[3], size_t offset);

size_t image_colour_bytes(const struct guarded_mem *image);

#endif
