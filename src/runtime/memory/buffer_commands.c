/* Reading, writing, copying and filling buffers. */
#include "runtime/core/api.h"
#include "runtime/memory/transfer.h"

cl_int api_enqueue_exchange_buffer(bool is_read, struct queue *queue, struct mem *buffer,
                                   size_t offset, size_t size_bytes, const void *host,
                                   struct sync sync)
{
    cl_int err = mem_check_exchange(buffer, is_read, host);
    if (!err)
        err = mem_check_range(buffer, "buffer", offset, size_bytes);
    if (err)
        return err;
    struct place inside = place_at(buffer->data + offset, buffer);
    struct place outside = place_at(host, NULL);
    return transfer_enqueue_copy(queue, is_read ? CL_COMMAND_READ_BUFFER : CL_COMMAND_WRITE_BUFFER,
                                 box_of_bytes(size_bytes), is_read ? outside : inside,
                                 is_read ? inside : outside, sync);
}

cl_int api_enqueue_copy_buffer(struct queue *queue, struct mem *from, struct mem *to,
                               size_t from_offset, size_t to_offset, size_t size_bytes,
                               struct sync sync)
{
    cl_int err = mem_check_range(from, "source buffer", from_offset, size_bytes);
    if (!err)
        err = mem_check_range(to, "destination buffer", to_offset, size_bytes);
    if (err)
        return err;
    return transfer_enqueue_mem_copy(queue, CL_COMMAND_COPY_BUFFER, box_of_bytes(size_bytes),
                                     place_at(to->data + to_offset, to),
                                     place_at(from->data + from_offset, from), sync);
}

cl_int api_enqueue_fill_buffer(struct queue *queue, struct mem *buffer, const void *pattern_bytes,
                               size_t pattern_size, size_t offset, size_t size_bytes,
                               struct sync sync)
{
    struct pattern pattern = {pattern_bytes, pattern_size};
    cl_int err = mem_check_range(buffer, "buffer", offset, size_bytes);
    if (!err)
        err = transfer_check_pattern(pattern, offset, size_bytes);
    if (err)
        return err;
    return transfer_enqueue_fill(queue, CL_COMMAND_FILL_BUFFER, box_of_bytes(size_bytes),
                                 place_at(buffer->data + offset, buffer), pattern, sync);
}

/* ---- Rectangles ---- */

/* One side of a transfer, as the call gives it. */
struct rect {
    const char *role;
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

static cl_int read_region(const size_t *region, struct transfer_box *box)
{
    if (!region)
        return refuse(CL_INVALID_VALUE, "region is NULL");
    if (!region[0] || !region[1] || !region[2])
        return refuse(CL_INVALID_VALUE, "region (%zu,%zu,%zu) has a side of 0", region[0],
                      region[1], region[2]);
    *box = (struct transfer_box){region[0], region[1], region[2]};
    return CL_SUCCESS;
}

/* Places a rectangle in the memory at `base`, which is `mem`'s or, if that is NULL, the host's. */
static cl_int place_rect(struct rect rect, struct transfer_box box, struct mem *mem,
                         const void *base, struct place *place)
{
    if (!rect.origin)
        return refuse(CL_INVALID_VALUE, "the %s's origin is NULL", rect.role);
    *place = (struct place){NULL, rect.row_pitch, rect.slice_pitch, mem};
    cl_int err = place_settle_pitches(place, box, rect.role);
    if (err)
        return err;
    if (place->slice_pitch % place->row_pitch)
        return refuse(CL_INVALID_VALUE,
                      "the %s's slice pitch, %zu, is not a multiple of its row pitch, %zu",
                      rect.role, place->slice_pitch, place->row_pitch);
    struct box bytes = box_of_rect(rect.origin, (size_t[]){box.row_bytes, box.rows, box.slices},
                                   place->row_pitch, place->slice_pitch);
    if (saturating_add(bytes.offset, box_extent(bytes)) > PTRDIFF_MAX)
        return refuse(CL_INVALID_VALUE, "the %s's rectangle is larger than any memory", rect.role);
    err = mem ? mem_check_range(mem, rect.role, bytes.offset, box_extent(bytes)) : CL_SUCCESS;
    if (!err)
        place->start = (char *)base + bytes.offset;
    return err;
}

cl_int api_enqueue_exchange_buffer_rect(bool is_read, struct queue *queue, struct mem *buffer,
                                        const size_t *buffer_origin, const size_t *host_origin,
                                        const size_t *region, size_t buffer_row_pitch,
                                        size_t buffer_slice_pitch, size_t host_row_pitch,
                                        size_t host_slice_pitch, const void *host, struct sync sync)
{
    struct rect buffer_rect = {"buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct rect host_rect = {"host array", host_origin, host_row_pitch, host_slice_pitch};
    struct transfer_box box = {0};
    struct place inside = {0}, outside = {0};
    cl_int err = mem_check_exchange(buffer, is_read, host);
    if (!err)
        err = read_region(region, &box);
    if (!err)
        err = place_rect(buffer_rect, box, buffer, buffer->data, &inside);
    if (!err)
        err = place_rect(host_rect, box, NULL, host, &outside);
    if (err)
        return err;
    return transfer_enqueue_copy(
        queue, is_read ? CL_COMMAND_READ_BUFFER_RECT : CL_COMMAND_WRITE_BUFFER_RECT, box,
        is_read ? outside : inside, is_read ? inside : outside, sync);
}

cl_int api_enqueue_copy_buffer_rect(struct queue *queue, struct mem *from, struct mem *to,
                                    const size_t *from_origin, const size_t *to_origin,
                                    const size_t *region, size_t from_row_pitch,
                                    size_t from_slice_pitch, size_t to_row_pitch,
                                    size_t to_slice_pitch, struct sync sync)
{
    struct rect from_rect = {"source buffer", from_origin, from_row_pitch, from_slice_pitch};
    struct rect to_rect = {"destination buffer", to_origin, to_row_pitch, to_slice_pitch};
    struct transfer_box box = {0};
    struct place source = {0}, target = {0};
    cl_int err = read_region(region, &box);
    if (!err)
        err = place_rect(from_rect, box, from, from->data, &source);
    if (!err)
        err = place_rect(to_rect, box, to, to->data, &target);
    if (err)
        return err;
    if (from == to && source.row_pitch != target.row_pitch &&
        source.slice_pitch != target.slice_pitch)
        return refuse(CL_INVALID_VALUE, "within one buffer, the two sides' pitches must agree");
    return transfer_enqueue_mem_copy(queue, CL_COMMAND_COPY_BUFFER_RECT, box, target, source, sync);
}
