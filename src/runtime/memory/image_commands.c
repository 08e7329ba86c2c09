/* Reading, writing, copying and filling images. */
#include <string.h>

#include "program/image_format.h"
#include "runtime/core/api.h"
#include "runtime/memory/image.h"
#include "runtime/memory/operands.h"

static cl_int exchange(cl_command_queue queue, cl_mem image, bool is_read, const size_t *origin,
                       const size_t *region, struct place host, struct sync sync)
{
    SCOPED_OPERANDS(call);
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = operands_acquire_for_host(&call, queue, image, MEM_IMAGE, is_read, host.start);
    if (!err)
        err = image_locate(call.mem, origin, region, &box, &pixels);
    if (err)
        return err;
    if (host.slice_pitch && !image_has_slices(image_shape_of(call.mem->type)))
        return refuse(CL_INVALID_VALUE, "the slice pitch must be 0 for a 1D or 2D image");
    err = place_settle_pitches(&host, box, "host array");
    if (err)
        return err;
    return transfer_enqueue_copy(call.queue,
                                 is_read ? CL_COMMAND_READ_IMAGE : CL_COMMAND_WRITE_IMAGE, box,
                                 is_read ? host : pixels, is_read ? pixels : host, sync);
}

cl_int api_enqueue_read_image(cl_command_queue queue, cl_mem image, cl_bool is_blocking,
                              const size_t *origin, const size_t *region, size_t row_pitch,
                              size_t slice_pitch, void *host, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *event)
{
    return exchange(queue, image, true, origin, region,
                    (struct place){host, row_pitch, slice_pitch, NULL},
                    (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_write_image(cl_command_queue queue, cl_mem image, cl_bool is_blocking,
                               const size_t *origin, const size_t *region, size_t row_pitch,
                               size_t slice_pitch, const void *host, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    return exchange(queue, image, false, origin, region,
                    (struct place){(char *)host, row_pitch, slice_pitch, NULL},
                    (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_fill_image(cl_command_queue queue, cl_mem image, const void *colour,
                              const size_t *origin, const size_t *region, cl_uint wait_count,
                              const cl_event *wait_list, cl_event *event)
{
    SCOPED_OPERANDS(call);
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = operands_acquire(&call, queue, image, MEM_IMAGE);
    if (!err)
        err = colour ? image_locate(call.mem, origin, region, &box, &pixels)
                     : refuse(CL_INVALID_VALUE, "fill_color is NULL");
    if (err)
        return err;
    char pixel[MAX_PIXEL_BYTES];
    image_format_pack(call.mem->image.format, colour, pixel);
    return transfer_enqueue_fill(call.queue, CL_COMMAND_FILL_IMAGE, box, pixels,
                                 (struct pattern){pixel, call.mem->image.pixel_bytes},
                                 NONBLOCKING(wait_count, wait_list, event));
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

cl_int api_enqueue_copy_image(cl_command_queue queue, cl_mem from, cl_mem to,
                              const size_t *from_origin, const size_t *to_origin,
                              const size_t *region, cl_uint wait_count, const cl_event *wait_list,
                              cl_event *event)
{
    SCOPED_OPERANDS(call);
    struct transfer_box box = {0}, source_box = {0};
    struct place source = {0}, target = {0};
    cl_int err = operands_acquire(&call, queue, to, MEM_IMAGE);
    if (!err)
        err = operands_acquire_source(&call, from, MEM_IMAGE);
    if (err)
        return err;
    if (memcmp(&call.mem->image.format, &call.source->image.format, sizeof(cl_image_format)) != 0)
        return refuse(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    err = image_locate(call.source, from_origin, region, &source_box, &source);
    if (!err)
        err = image_locate(call.mem, to_origin, region, &box, &target);
    if (err)
        return err;
    match_axes(&source_box, &source);
    match_axes(&box, &target);
    return transfer_enqueue_mem_copy(call.queue, CL_COMMAND_COPY_IMAGE, box, target, source,
                                     NONBLOCKING(wait_count, wait_list, event));
}

struct buffer_side {
    cl_mem buffer;
    size_t offset;
    bool is_target;
};

static cl_int copy_with_buffer(cl_command_queue queue, cl_mem image, const size_t *origin,
                               const size_t *region, struct buffer_side side, struct sync sync)
{
    SCOPED_OPERANDS(call);
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = operands_acquire(&call, queue, image, MEM_IMAGE);
    if (!err)
        err = operands_acquire_source(&call, side.buffer, MEM_BUFFER);
    if (!err)
        err = image_locate(call.mem, origin, region, &box, &pixels);
    if (!err)
        err = mem_check_range(call.source, "buffer", side.offset,
                              box.row_bytes * box.rows * box.slices);
    if (err)
        return err;
    if (call.mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && call.mem->parent == call.source)
        return refuse(CL_INVALID_MEM_OBJECT, "the image was made from that very buffer");
    struct place bytes = {call.source->data + side.offset, box.row_bytes, box.row_bytes * box.rows,
                          call.source};
    return transfer_enqueue_copy(
        call.queue,
        side.is_target ? CL_COMMAND_COPY_IMAGE_TO_BUFFER : CL_COMMAND_COPY_BUFFER_TO_IMAGE, box,
        side.is_target ? bytes : pixels, side.is_target ? pixels : bytes, sync);
}

cl_int api_enqueue_copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                        const size_t *origin, const size_t *region, size_t offset,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event)
{
    return copy_with_buffer(queue, image, origin, region,
                            (struct buffer_side){buffer, offset, true},
                            NONBLOCKING(wait_count, wait_list, event));
}

cl_int api_enqueue_copy_buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                        size_t offset, const size_t *origin, const size_t *region,
                                        cl_uint wait_count, const cl_event *wait_list,
                                        cl_event *event)
{
    return copy_with_buffer(queue, image, origin, region,
                            (struct buffer_side){buffer, offset, false},
                            NONBLOCKING(wait_count, wait_list, event));
}
