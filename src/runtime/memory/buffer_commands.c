/* Reading, writing, copying and filling buffers. */
#include "runtime/core/api.h"
#include "runtime/memory/operands.h"
#include "runtime/memory/transfer.h"

static cl_int exchange(cl_command_queue queue, cl_mem buffer, bool is_read, size_t offset,
                       size_t size_bytes, const void *host, struct sync sync)
{
    SCOPED_OPERANDS(call);
    cl_int err = operands_acquire_for_host(&call, queue, buffer, MEM_BUFFER, is_read, host);
    if (!err)
        err = mem_check_range(call.mem, "buffer", offset, size_bytes);
    if (err)
        return err;
    struct place inside = place_at(call.mem->data + offset, call.mem);
    struct place outside = place_at(host, NULL);
    return transfer_enqueue_copy(
        call.queue, is_read ? CL_COMMAND_READ_BUFFER : CL_COMMAND_WRITE_BUFFER,
        box_of_bytes(size_bytes), is_read ? outside : inside, is_read ? inside : outside, sync);
}

cl_int api_enqueue_read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                               size_t offset, size_t size_bytes, void *host, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    return exchange(queue, buffer, true, offset, size_bytes, host,
                    (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                                size_t offset, size_t size_bytes, const void *host,
                                cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    return exchange(queue, buffer, false, offset, size_bytes, host,
                    (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                               size_t to_offset, size_t size_bytes, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event)
{
    SCOPED_OPERANDS(call);
    cl_int err = operands_acquire(&call, queue, to, MEM_BUFFER);
    if (!err)
        err = operands_acquire_source(&call, from, MEM_BUFFER);
    if (!err)
        err = mem_check_range(call.source, "source buffer", from_offset, size_bytes);
    if (!err)
        err = mem_check_range(call.mem, "destination buffer", to_offset, size_bytes);
    if (err)
        return err;
    return transfer_enqueue_mem_copy(call.queue, CL_COMMAND_COPY_BUFFER, box_of_bytes(size_bytes),
                                     place_at(call.mem->data + to_offset, call.mem),
                                     place_at(call.source->data + from_offset, call.source),
                                     NONBLOCKING(wait_count, wait_list, event));
}

cl_int api_enqueue_fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern_bytes,
                               size_t pattern_size, size_t offset, size_t size_bytes,
                               cl_uint wait_count, const cl_event *wait_list, cl_event *event)
{
    SCOPED_OPERANDS(call);
    struct pattern pattern = {pattern_bytes, pattern_size};
    cl_int err = operands_acquire(&call, queue, buffer, MEM_BUFFER);
    if (!err)
        err = mem_check_range(call.mem, "buffer", offset, size_bytes);
    if (!err)
        err = transfer_check_pattern(pattern, offset, size_bytes);
    if (err)
        return err;
    return transfer_enqueue_fill(call.queue, CL_COMMAND_FILL_BUFFER, box_of_bytes(size_bytes),
                                 place_at(call.mem->data + offset, call.mem), pattern,
                                 NONBLOCKING(wait_count, wait_list, event));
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
    size_t offset = 0, span = 0, end = 0;
    struct transfer_box before = {rect.origin[0], rect.origin[1] + 1, rect.origin[2] + 1};
    if (!box_span(before, *place, &offset) || !box_span(box, *place, &span) ||
        __builtin_add_overflow(offset, span, &end) || end > PTRDIFF_MAX)
        return refuse(CL_INVALID_VALUE, "the %s's rectangle is larger than any memory", rect.role);
    err = mem ? mem_check_range(mem, rect.role, offset, span) : CL_SUCCESS;
    if (!err)
        place->start = (char *)base + offset;
    return err;
}

static cl_int exchange_rect(cl_command_queue queue, cl_mem buffer, bool is_read,
                            const struct rect sides[2], const size_t *region, const void *host,
                            struct sync sync)
{
    SCOPED_OPERANDS(call);
    struct transfer_box box = {0};
    struct place inside = {0}, outside = {0};
    cl_int err = operands_acquire_for_host(&call, queue, buffer, MEM_BUFFER, is_read, host);
    if (!err)
        err = read_region(region, &box);
    if (!err)
        err = place_rect(sides[0], box, call.mem, call.mem->data, &inside);
    if (!err)
        err = place_rect(sides[1], box, NULL, host, &outside);
    if (err)
        return err;
    return transfer_enqueue_copy(
        call.queue, is_read ? CL_COMMAND_READ_BUFFER_RECT : CL_COMMAND_WRITE_BUFFER_RECT, box,
        is_read ? outside : inside, is_read ? inside : outside, sync);
}

cl_int api_enqueue_read_buffer_rect(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                                    const size_t *buffer_origin, const size_t *host_origin,
                                    const size_t *region, size_t buffer_row_pitch,
                                    size_t buffer_slice_pitch, size_t host_row_pitch,
                                    size_t host_slice_pitch, void *host, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event)
{
    struct rect sides[] = {{"buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                           {"host array", host_origin, host_row_pitch, host_slice_pitch}};
    return exchange_rect(queue, buffer, true, sides, region, host,
                         (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_write_buffer_rect(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking,
                                     const size_t *buffer_origin, const size_t *host_origin,
                                     const size_t *region, size_t buffer_row_pitch,
                                     size_t buffer_slice_pitch, size_t host_row_pitch,
                                     size_t host_slice_pitch, const void *host, cl_uint wait_count,
                                     const cl_event *wait_list, cl_event *event)
{
    struct rect sides[] = {{"buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                           {"host array", host_origin, host_row_pitch, host_slice_pitch}};
    return exchange_rect(queue, buffer, false, sides, region, host,
                         (struct sync){wait_count, wait_list, event, is_blocking});
}

cl_int api_enqueue_copy_buffer_rect(cl_command_queue queue, cl_mem from, cl_mem to,
                                    const size_t *from_origin, const size_t *to_origin,
                                    const size_t *region, size_t from_row_pitch,
                                    size_t from_slice_pitch, size_t to_row_pitch,
                                    size_t to_slice_pitch, cl_uint wait_count,
                                    const cl_event *wait_list, cl_event *event)
{
    SCOPED_OPERANDS(call);
    struct rect from_rect = {"source buffer", from_origin, from_row_pitch, from_slice_pitch};
    struct rect to_rect = {"destination buffer", to_origin, to_row_pitch, to_slice_pitch};
    struct transfer_box box = {0};
    struct place source = {0}, target = {0};
    cl_int err = operands_acquire(&call, queue, to, MEM_BUFFER);
    if (!err)
        err = operands_acquire_source(&call, from, MEM_BUFFER);
    if (!err)
        err = read_region(region, &box);
    if (!err)
        err = place_rect(from_rect, box, call.source, call.source->data, &source);
    if (!err)
        err = place_rect(to_rect, box, call.mem, call.mem->data, &target);
    if (err)
        return err;
    if (from == to && source.row_pitch != target.row_pitch &&
        source.slice_pitch != target.slice_pitch)
        return refuse(CL_INVALID_VALUE, "within one buffer, the two sides' pitches must agree");
    return transfer_enqueue_mem_copy(call.queue, CL_COMMAND_COPY_BUFFER_RECT, box, target, source,
                                     NONBLOCKING(wait_count, wait_list, event));
}
