/* Reading, writing, copying and filling images. */
#include <string.h>

#include "program/image_format.h"
#include "runtime/core/api.h"
#include "runtime/memory/image.h"

cl_int api_enqueue_exchange_image(bool is_read, struct queue *queue, struct mem *image,
                                  const size_t *origin, const size_t *region, size_t row_pitch,
                                  size_t slice_pitch, const void *array, struct sync sync)
{
    struct place host = {(char *)array, row_pitch, slice_pitch, NULL};
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = mem_check_exchange(image, is_read, host.start);
    if (!err)
        err = image_locate(image, origin, region, &box, &pixels);
    if (err)
        return err;
    if (host.slice_pitch && !image_has_slices(image_shape_of(image->type)))
        return refuse(CL_INVALID_VALUE, "the slice pitch must be 0 for a 1D or 2D image");
    err = place_settle_pitches(&host, box, "host array");
    if (err)
        return err;
    return transfer_enqueue_copy(queue, is_read ? CL_COMMAND_READ_IMAGE : CL_COMMAND_WRITE_IMAGE,
                                 box, is_read ? host : pixels, is_read ? pixels : host, sync);
}

cl_int api_enqueue_fill_image(struct queue *queue, struct mem *image, const void *colour,
                              const size_t *origin, const size_t *region, struct sync sync)
{
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = colour ? image_locate(image, origin, region, &box, &pixels)
                        : refuse(CL_INVALID_VALUE, "fill_color is NULL");
    if (err)
        return err;
    char pixel[MAX_PIXEL_BYTES];
    image_format_pack(image->image.format, colour, pixel);
    return transfer_enqueue_fill(queue, CL_COMMAND_FILL_IMAGE, box, pixels,
                                 (struct pattern){pixel, image->image.pixel_bytes}, sync);
}

/* The API's second axis is rows in most images and layers in a 1D array. Where just one side of a
 * copy is such an array, its layers stand in for rows. */
static void match_axes(struct transfer_box *box, struct place *place)
{
    if (((const struct mem *)place->owner)->type != CL_MEM_OBJECT_IMAGE1D_ARRAY)
        return;
    *box = (struct transfer_box){box->row_bytes, box->slices, 1};
    place->row_pitch = place->slice_pitch;
}

cl_int api_enqueue_copy_image(struct queue *queue, struct mem *from, struct mem *to,
                              const size_t *from_origin, const size_t *to_origin,
                              const size_t *region, struct sync sync)
{
    struct transfer_box box = {0}, source_box = {0};
    struct place source = {0}, target = {0};
    if (memcmp(&to->image.format, &from->image.format, sizeof(cl_image_format)) != 0)
        return refuse(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    cl_int err = image_locate(from, from_origin, region, &source_box, &source);
    if (!err)
        err = image_locate(to, to_origin, region, &box, &target);
    if (err)
        return err;
    match_axes(&source_box, &source);
    match_axes(&box, &target);
    return transfer_enqueue_mem_copy(queue, CL_COMMAND_COPY_IMAGE, box, target, source, sync);
}

static cl_int copy_with_buffer(struct queue *queue, struct mem *image, const size_t *origin,
                               const size_t *region, struct mem *buffer, size_t offset,
                               bool is_to_buffer, struct sync sync)
{
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = image_locate(image, origin, region, &box, &pixels);
    if (!err)
        err = mem_check_range(buffer, "buffer", offset, box.row_bytes * box.rows * box.slices);
    if (err)
        return err;
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && image->parent == buffer)
        return refuse(CL_INVALID_MEM_OBJECT, "the image was made from that very buffer");
    struct place bytes = {buffer->data + offset, box.row_bytes, box.row_bytes * box.rows, buffer};
    return transfer_enqueue_copy(
        queue, is_to_buffer ? CL_COMMAND_COPY_IMAGE_TO_BUFFER : CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        box, is_to_buffer ? bytes : pixels, is_to_buffer ? pixels : bytes, sync);
}

cl_int api_enqueue_copy_image_to_buffer(struct queue *queue, struct mem *image, struct mem *buffer,
                                        const size_t *origin, const size_t *region, size_t offset,
                                        struct sync sync)
{
    return copy_with_buffer(queue, image, origin, region, buffer, offset, true, sync);
}

cl_int api_enqueue_copy_buffer_to_image(struct queue *queue, struct mem *buffer, struct mem *image,
                                        size_t offset, const size_t *origin, const size_t *region,
                                        struct sync sync)
{
    return copy_with_buffer(queue, image, origin, region, buffer, offset, false, sync);
}
