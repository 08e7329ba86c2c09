/* Mappings of buffers, images and SVM. One stays open, and may serve as host memory for transfers,
 * until it is in a command's way. */
#include "host.h"

void maps_close_conflicts(struct access access)
{
    for (struct view *view = actor->views; view < actor->views + VIEWS; view++)
        if (view->kind == MAPPING && !access.is_of_mapping &&
            accesses_conflict(access, view->map.access))
            map_close(view);
}

static uint8_t *enqueue_map(struct command *command, const struct view *parent, cl_map_flags flags,
                            const struct box *box, struct box *in_host)
{
    cl_command_queue queue = command->queue->handle;
    cl_int err = CL_SUCCESS;
    uint8_t *pointer = NULL;
    size_t origin[3], region[3];
    box_in_pixels(box, origin, region);
    if (parent->kind == IMAGE) {
        pointer =
            clEnqueueMapImage(queue, parent->mem, command->blocks, flags, origin, region,
                              &in_host->row_pitch, &in_host->slice_pitch, LINKS(command), &err);
    } else if (parent->kind == BUFFER) {
        pointer = clEnqueueMapBuffer(queue, parent->mem, command->blocks, flags, box->offset,
                                     box->region[0], LINKS(command), &err);
    } else {
        pointer = parent->pointer + box->offset;
        err =
            clEnqueueSVMMap(queue, command->blocks, flags, pointer, box->region[0], LINKS(command));
    }
    CL(err);
    REQUIRE(!parent->block.bytes || pointer == parent->block.bytes + box->offset);
    return pointer;
}

void map_open(void)
{
    static const cl_map_flags choices[] = {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                           CL_MAP_WRITE_INVALIDATE_REGION};
    struct view *parent = view_pick(BUFFER | IMAGE | SVM), *slot = view_claim(0);
    if (!parent || !slot)
        return;
    struct box box = box_choose(parent);
    cl_map_flags flags = choices[below(COUNT(choices))];
    struct access access = view_access(parent, box.offset, box_extent(&box), flags != CL_MAP_READ);
    struct box in_host = box;
    in_host.offset = 0;
    /* The command counts as a write, so that whatever goes through the mapping comes after it. */
    struct access as_write = access;
    as_write.writes = as_write.is_of_mapping = true;
    struct command *command = command_begin(access, as_write, true);
    uint8_t *pointer = enqueue_map(command, parent, flags, &box, &in_host);
    command_end(command);
    *slot = (struct view){MAPPING,
                          slot->object,
                          parent->model + box.offset,
                          parent->root,
                          box_extent(&box),
                          .pointer = pointer,
                          .map = {parent, access, box, in_host, flags}};
}

static void visit(const struct view *mapping, bool reads, bool writes)
{
    const struct box *box = &mapping->map.in_model;
    for (size_t row = 0; row < box->region[1] * box->region[2]; row++) {
        uint8_t *bytes = mapping->pointer + box_row(&mapping->map.in_host, row);
        uint8_t *model = mapping->map.parent->model + box_row(box, row);
        if (reads)
            observe_equal(bytes, model, box->region[0]);
        if (writes) {
            /* What the host leaves alone must stay as it was. */
            size_t size = reads ? below(box->region[0] + 1) : box->region[0];
            randomise(model, size);
            memcpy(bytes, model, size);
        }
    }
}

void map_close(struct view *mapping)
{
    const struct view *parent = mapping->map.parent;
    struct access access = mapping->map.access;
    bool reads = mapping->map.flags != CL_MAP_WRITE_INVALIDATE_REGION;
    bool is_visited = !reads || !one_in(4), is_visited_late = is_visited && !has_own_memory &&
                                                              has_habit("unmap early", 0) &&
                                                              one_in(2);
    mapping->kind = 0;
    access.writes = true;
    if (is_visited)
        commands_await_conflicts(access);
    if (is_visited && !is_visited_late)
        visit(mapping, reads, mapping->map.access.writes);

    access.is_of_mapping = true;
    struct command *command = command_begin(access, (struct access){0}, false);
    if (is_visited_late)
        gate_add(command, true);
    cl_command_queue queue = command->queue->handle;
    CL(parent->kind == SVM
           ? clEnqueueSVMUnmap(queue, mapping->pointer, LINKS(command))
           : clEnqueueUnmapMemObject(queue, parent->mem, mapping->pointer, LINKS(command)));
    if (is_visited_late)
        visit(mapping, reads, mapping->map.access.writes);
    command_end(command);
}
