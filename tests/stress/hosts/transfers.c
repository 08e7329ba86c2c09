/* Reads, writes, copies and fills, of ranges and of rectangles. */
#include "host.h"

size_t box_row(const struct box *box, size_t row)
{
    return box->offset + row / box->region[1] * box->slice_pitch +
           row % box->region[1] * box->row_pitch;
}

size_t box_extent(const struct box *box)
{
    return box_row(box, box->region[1] * box->region[2] - 1) - box->offset + box->region[0];
}

static void box_origin(const struct box *box, size_t origin[3])
{
    origin[0] = box->offset % box->slice_pitch % box->row_pitch;
    origin[1] = box->offset % box->slice_pitch / box->row_pitch;
    origin[2] = box->offset / box->slice_pitch;
}

void box_in_pixels(const struct box *box, size_t origin[3], size_t region[3])
{
    box_origin(box, origin);
    memcpy(region, box->region, sizeof box->region);
    origin[0] /= PIXEL_BYTES;
    region[0] /= PIXEL_BYTES;
}

/* From 0 to `most`, and often one of the two: that is where mistakes about bounds show. */
static size_t up_to(size_t most)
{
    size_t dice = below(4);
    return dice == 0 ? 0 : dice == 1 ? most : below(most + 1);
}

static struct box packed_box(const size_t region[3])
{
    return (struct box){0, region[0], region[0] * region[1], {region[0], region[1], region[2]}};
}

static struct box whole_box(const struct view *view)
{
    if (view->kind != IMAGE)
        return packed_box((size_t[]){view->size_bytes, 1, 1});
    return packed_box((size_t[]){PIXEL_BYTES * view->shape[0], view->shape[1], view->shape[2]});
}

/* A region that fits in both views, and whose rows are a multiple of `unit` bytes. */
static void choose_region(const struct view *const views[2], size_t unit, bool is_flat,
                          size_t region[3])
{
    size_t room =
        views[0]->size_bytes < views[1]->size_bytes ? views[0]->size_bytes : views[1]->size_bytes;
    room /= unit;
    for (size_t axis = 3; axis--;) {
        size_t most = axis == 0 ? room : is_flat ? 1 : room < 4 ? room : 4;
        for (size_t i = 0; i < 2; i++)
            if (views[i]->kind == IMAGE && views[i]->shape[axis] < most)
                most = views[i]->shape[axis];
        region[axis] = 1 + up_to(most - 1);
        room /= region[axis];
    }
    region[0] *= unit;
}

static struct box place(const struct view *view, const size_t region[3], size_t unit,
                        bool is_packed)
{
    struct box box = packed_box(region);
    if (view->kind == IMAGE) {
        struct box whole = whole_box(view);
        box.row_pitch = whole.row_pitch;
        box.slice_pitch = whole.slice_pitch;
        box.offset = PIXEL_BYTES * up_to(view->shape[0] - region[0] / PIXEL_BYTES);
        box.offset += box.row_pitch * up_to(view->shape[1] - region[1]);
        box.offset += box.slice_pitch * up_to(view->shape[2] - region[2]);
        return box;
    }
    box.row_pitch += unit * below(4);
    box.slice_pitch = box.row_pitch * (region[1] + below(3));
    if (is_packed || box_extent(&box) > view->size_bytes)
        box = packed_box(region);
    box.offset = unit * up_to((view->size_bytes - box_extent(&box)) / unit);
    return box;
}

struct box box_choose(const struct view *view)
{
    size_t region[3], unit = view->kind == IMAGE ? PIXEL_BYTES : 1;
    choose_region((const struct view *[]){view, view}, unit, view->kind != IMAGE, region);
    return place(view, region, unit, true);
}

struct side {
    struct view *view;
    struct box box;
};

static struct access side_access(const struct side *side, bool writes)
{
    return view_access(side->view, side->box.offset, box_extent(&side->box), writes);
}

static cl_int enqueue_range(struct command *command, const struct side *from, const struct side *to)
{
    cl_command_queue queue = command->queue->handle;
    cl_mem source = from->view->mem, target = to->view->mem;
    size_t from_offset = from->box.offset, to_offset = to->box.offset, size = to->box.region[0];
    if (source && target)
        return clEnqueueCopyBuffer(queue, source, target, from_offset, to_offset, size,
                                   LINKS(command));
    if (source)
        return clEnqueueReadBuffer(queue, source, command->blocks, from_offset, size,
                                   to->view->pointer + to_offset, LINKS(command));
    if (target)
        return clEnqueueWriteBuffer(queue, target, command->blocks, to_offset, size,
                                    from->view->pointer + from_offset, LINKS(command));
    return clEnqueueSVMMemcpy(queue, command->blocks, to->view->pointer + to_offset,
                              from->view->pointer + from_offset, size, LINKS(command));
}

static cl_int enqueue_rect(struct command *command, const struct side *from, const struct side *to)
{
    cl_command_queue queue = command->queue->handle;
    const struct box *source = &from->box, *target = &to->box;
    size_t from_origin[3], to_origin[3];
    box_origin(source, from_origin);
    box_origin(target, to_origin);
    if (!to->view->mem)
        return clEnqueueReadBufferRect(queue, from->view->mem, command->blocks, from_origin,
                                       to_origin, source->region, source->row_pitch,
                                       source->slice_pitch, target->row_pitch, target->slice_pitch,
                                       to->view->pointer, LINKS(command));
    if (!from->view->mem)
        return clEnqueueWriteBufferRect(queue, to->view->mem, command->blocks, to_origin,
                                        from_origin, source->region, target->row_pitch,
                                        target->slice_pitch, source->row_pitch, source->slice_pitch,
                                        from->view->pointer, LINKS(command));
    return clEnqueueCopyBufferRect(queue, from->view->mem, to->view->mem, from_origin, to_origin,
                                   source->region, source->row_pitch, source->slice_pitch,
                                   target->row_pitch, target->slice_pitch, LINKS(command));
}

static cl_int enqueue_pixels(struct command *command, const struct side *from,
                             const struct side *to)
{
    cl_command_queue queue = command->queue->handle;
    bool reads = from->view->kind == IMAGE;
    const struct side *image = reads ? from : to, *other = reads ? to : from;
    cl_mem mem = image->view->mem;
    size_t origin[3], other_origin[3], region[3], offset = other->box.offset;
    box_in_pixels(&other->box, other_origin, region);
    box_in_pixels(&image->box, origin, region);
    if (other->view->kind == IMAGE)
        return clEnqueueCopyImage(queue, mem, to->view->mem, origin, other_origin, region,
                                  LINKS(command));
    if (other->view->kind == BUFFER)
        return reads ? clEnqueueCopyImageToBuffer(queue, mem, to->view->mem, origin, region, offset,
                                                  LINKS(command))
                     : clEnqueueCopyBufferToImage(queue, from->view->mem, mem, offset, origin,
                                                  region, LINKS(command));
    size_t slice_pitch = image->view->shape[2] > 1 ? other->box.slice_pitch : 0;
    uint8_t *host = other->view->pointer + offset;
    return reads ? clEnqueueReadImage(queue, mem, command->blocks, origin, region,
                                      other->box.row_pitch, slice_pitch, host, LINKS(command))
                 : clEnqueueWriteImage(queue, mem, command->blocks, origin, region,
                                       other->box.row_pitch, slice_pitch, host, LINKS(command));
}

static void move(const struct side *from, const struct side *to, bool is_rect)
{
    struct command *command = command_begin(side_access(from, false), side_access(to, true),
                                            !from->view->mem || !to->view->mem);
    if ((from->view->kind | to->view->kind) & IMAGE)
        CL(enqueue_pixels(command, from, to));
    else
        CL(is_rect ? enqueue_rect(command, from, to) : enqueue_range(command, from, to));
    const size_t *region = from->box.region;
    for (size_t row = 0; row < region[1] * region[2]; row++)
        memcpy(to->view->model + box_row(&to->box, row),
               from->view->model + box_row(&from->box, row), region[0]);
    command_end(command);
}

/* A mapping serves as host memory if it is of a buffer, and its flags allow the use. */
static bool can_serve(const struct view *view, cl_map_flags use)
{
    return view->kind != MAPPING || (view->map.parent->kind == BUFFER && view->map.flags & use &&
                                     view->size_bytes >= PIXEL_BYTES);
}

void transfer(void)
{
    struct view *from = view_pick(BUFFER | IMAGE | SVM);
    if (!from)
        return;
    struct view *to = view_pick(from->kind == SVM ? HOST | SVM : HOST | BUFFER | IMAGE | MAPPING);
    if (!to || to->root == from->root)
        return;
    if (one_in(2)) {
        struct view *other = from;
        from = to;
        to = other;
    }
    if (!can_serve(from, CL_MAP_READ) || !can_serve(to, CL_MAP_WRITE))
        return;
    unsigned kinds = from->kind | to->kind;
    bool is_rect = kinds & IMAGE || (!(kinds & SVM) && one_in(3));
    /* PoCL 3.1 crashes when it copies a rectangle of a sub-buffer. */
    if (!is_on_belay && is_rect && from->mem && to->mem && (from->is_part || to->is_part))
        return;
    bool is_packed = !is_rect || kinds == (IMAGE | BUFFER);
    size_t region[3], unit = kinds & IMAGE ? PIXEL_BYTES : 1;
    choose_region((const struct view *[]){from, to}, unit, !is_rect, region);
    struct side source = {from, place(from, region, unit, is_packed)};
    struct side target = {to, place(to, region, unit, is_packed)};
    move(&source, &target, is_rect);
}

void transfer_all(struct view *from, struct view *to)
{
    move(&(struct side){from, whole_box(from)}, &(struct side){to, whole_box(from)}, false);
}

static void fill_box(const struct side *side, size_t pattern_bytes)
{
    const struct view *view = side->view;
    const struct box *box = &side->box;
    uint8_t pattern[PIXEL_BYTES];
    randomise(pattern, sizeof pattern);
    cl_uint colour[] = {pattern[0], pattern[1], pattern[2], pattern[3]};
    size_t origin[3], region[3];
    box_in_pixels(box, origin, region);
    struct command *command = command_begin(side_access(side, true), (struct access){0}, false);
    cl_command_queue queue = command->queue->handle;
    if (view->kind == IMAGE)
        CL(clEnqueueFillImage(queue, view->mem, colour, origin, region, LINKS(command)));
    else if (view->kind == SVM)
        CL(clEnqueueSVMMemFill(queue, view->pointer + box->offset, pattern, pattern_bytes,
                               box->region[0], LINKS(command)));
    else
        CL(clEnqueueFillBuffer(queue, view->mem, pattern, pattern_bytes, box->offset,
                               box->region[0], LINKS(command)));
    for (size_t row = 0; row < box->region[1] * box->region[2]; row++)
        for (size_t i = 0; i < box->region[0]; i++)
            view->model[box_row(box, row) + i] = pattern[i % pattern_bytes];
    command_end(command);
}

void fill(void)
{
    struct view *view = view_pick(BUFFER | IMAGE | SVM);
    if (view)
        fill_box(&(struct side){view, box_choose(view)}, view->kind == IMAGE ? PIXEL_BYTES : 1);
}

void fill_all(struct view *view)
{
    fill_box(&(struct side){view, whole_box(view)}, PIXEL_BYTES);
}

void migrate(void)
{
    struct view *view = view_pick(BUFFER | IMAGE);
    if (!view)
        return;
    struct command *command = command_begin(view_access_all(view, true), (struct access){0}, false);
    CL(clEnqueueMigrateMemObjects(command->queue->handle, 1, &view->mem,
                                  one_in(2) ? CL_MIGRATE_MEM_OBJECT_HOST : 0, LINKS(command)));
    command_end(command);
}
