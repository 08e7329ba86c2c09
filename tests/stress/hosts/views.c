/* The life of buffers, images, SVM and host memory. Each is compared with its model at its end. */
#include "host.h"

enum { MIN_BYTES = 16 };

struct view *view_claim(enum view_kind kind)
{
    for (struct view *view = actor->views; view < actor->views + VIEWS; view++)
        if (!view->kind) {
            *view = (struct view){.kind = kind, .object = ++actor->object_count};
            return view;
        }
    return NULL;
}

struct view *view_pick(unsigned kinds)
{
    struct view *found[VIEWS];
    size_t count = 0;
    for (struct view *view = actor->views; view < actor->views + VIEWS; view++)
        if (view->kind & kinds)
            found[count++] = view;
    return count ? found[below(count)] : NULL;
}

struct access view_access(const struct view *view, size_t offset, size_t size_bytes, bool writes)
{
    struct access access = {view->object, view->model,
                            .object_end = view->model + view->size_bytes};
    if (view->kind == MAPPING)
        access = view->map.access;
    access.start = view->model + offset;
    access.end = access.start + size_bytes;
    access.writes = writes;
    access.is_of_mapping = view->kind == MAPPING;
    return access;
}

struct access view_access_all(const struct view *view, bool writes)
{
    return view_access(view, 0, view->size_bytes, writes);
}

/* Models last as long as their actor, so that an address names one byte for all that time. */
static void add_model(struct view *view, size_t size_bytes)
{
    uint8_t **models =
        (uint8_t **)reallocarray((void *)actor->models, actor->model_count + 1, sizeof *models);
    uint8_t *model = malloc(size_bytes);
    if (!models || !model)
        abort();
    actor->models = models;
    view->root = view->model = models[actor->model_count++] = model;
    view->size_bytes = size_bytes;
    randomise(model, size_bytes);
}

struct view *view_adopt(struct block block, size_t size_bytes)
{
    struct view *view = view_claim(HOST);
    if (!view)
        return NULL;
    add_model(view, size_bytes);
    view->block = block;
    view->pointer = memcpy(block.bytes, view->model, size_bytes);
    return view;
}

static size_t choose_size(void)
{
    size_t most = one_in(100) ? 300000 : one_in(3) ? 128 : 2048;
    return MIN_BYTES + 4 * below((most - MIN_BYTES) / 4 + 1);
}

static void choose_shape(struct view *view)
{
    static const cl_mem_object_type types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                               CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D,
                                               CL_MEM_OBJECT_IMAGE2D_ARRAY};
    size_t choice = below(COUNT(types));
    view->image_type = types[choice];
    view->shape[0] = 4 + below(12);
    view->shape[1] = choice > 0 ? 1 + below(8) : 1;
    view->shape[2] = choice > 2 ? 2 + below(3) : 1;
}

static cl_mem create_mem(const struct view *view, cl_mem_flags flags, void *host)
{
    static const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_image_desc shape = {view->image_type, view->shape[0], view->shape[1], view->shape[2],
                           .image_array_size = view->shape[2]};
    cl_int err = CL_SUCCESS;
    cl_mem mem = view->kind == IMAGE
                     ? clCreateImage(program.context, flags, &format, &shape, host, &err)
                     : clCreateBuffer(program.context, flags, view->size_bytes, host, &err);
    CL(err);
    return mem;
}

static void create_memory_object(struct view *view)
{
    size_t way = below(4);
    cl_mem_flags pinned = one_in(3) ? CL_MEM_ALLOC_HOST_PTR : 0;
    if (way == 0) {
        view->mem = create_mem(view, pinned, NULL);
        fill_all(view);
        return;
    }
    struct block block = block_create(view->size_bytes);
    memcpy(block.bytes, view->model, view->size_bytes);
    view->mem = create_mem(view, way == 1 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR | pinned,
                           block.bytes);
    if (way == 1)
        view->block = block;
    else
        block.release(&block);
}

void view_create(void)
{
    static const enum view_kind kinds[] = {HOST, HOST, HOST, BUFFER, BUFFER, BUFFER, IMAGE, SVM};
    struct view *view = view_claim(kinds[below(COUNT(kinds))]);
    if (!view)
        return;
    if (view->kind == IMAGE)
        choose_shape(view);
    add_model(view, view->kind == IMAGE
                        ? PIXEL_BYTES * view->shape[0] * view->shape[1] * view->shape[2]
                        : choose_size());
    if (view->kind == HOST) {
        view->block = block_create(view->size_bytes);
        view->pointer = memcpy(view->block.bytes, view->model, view->size_bytes);
    } else if (view->kind == SVM) {
        view->pointer = clSVMAlloc(program.context, CL_MEM_READ_WRITE, view->size_bytes, 0);
        REQUIRE(view->pointer);
        fill_all(view);
    } else {
        create_memory_object(view);
    }
}

void view_create_part(void)
{
    struct view *parent = view_pick(BUFFER);
    if (!parent || parent->is_part)
        return;
    struct view *view = view_claim(BUFFER);
    if (!view)
        return;
    size_t room = parent->size_bytes - MIN_BYTES;
    cl_buffer_region region = {part_alignment_bytes * below(room / part_alignment_bytes + 1), 0};
    region.size = MIN_BYTES + 4 * below((room - region.origin) / 4 + 1);
    cl_int err = CL_SUCCESS;
    view->mem = clCreateSubBuffer(parent->mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
    CL(err);
    view->is_part = true;
    view->root = parent->root;
    view->model = parent->model + region.origin;
    view->size_bytes = region.size;
}

/* Reads part of the host's memory, or changes it, while commands may use the rest. */
void view_visit(void)
{
    struct view *view = view_pick(HOST);
    if (!view)
        return;
    size_t offset = below(view->size_bytes), size = 1 + below(view->size_bytes - offset);
    bool writes = one_in(2);
    commands_await_conflicts(view_access(view, offset, size, writes));
    observe_equal(view->pointer + offset, view->model + offset, size);
    if (writes) {
        randomise(view->model + offset, size);
        memcpy(view->pointer + offset, view->model + offset, size);
    }
}

void view_query(void)
{
    static const cl_mem_info names[] = {CL_MEM_TYPE, CL_MEM_FLAGS, CL_MEM_SIZE, CL_MEM_OFFSET};
    struct view *view = view_pick(BUFFER | IMAGE);
    if (!view)
        return;
    uint64_t answer = 0;
    size_t size = 0;
    CL(clRetainMemObject(view->mem));
    CL(clGetMemObjectInfo(view->mem, names[below(COUNT(names))], sizeof answer, &answer, &size));
    observe(&answer, size);
    CL(clReleaseMemObject(view->mem));
}

/* ---- The end of a view ---- */

/* What a callback needs to release a block, and to check it first. */
struct legacy {
    struct block block;
    size_t size_bytes;
    uint8_t model[];
};

static struct legacy *legacy_create(const struct view *view, size_t checked_bytes)
{
    struct legacy *legacy = malloc(sizeof *legacy + checked_bytes);
    if (!legacy)
        abort();
    *legacy = (struct legacy){view->block, checked_bytes};
    memcpy(legacy->model, view->model, checked_bytes);
    errand_begin();
    return legacy;
}

static void legacy_settle(struct legacy *legacy)
{
    observe_equal(legacy->block.bytes, legacy->model, legacy->size_bytes);
    legacy->block.release(&legacy->block);
    free(legacy);
    errand_end();
}

static void CL_CALLBACK settle_after_event(cl_event event, cl_int status, void *legacy)
{
    (void)event;
    CL(status);
    legacy_settle(legacy);
}

static void CL_CALLBACK settle_after_mem(cl_mem mem, void *legacy)
{
    (void)mem;
    legacy_settle(legacy);
}

static void discard_host(struct view *view)
{
    struct access all = view_access_all(view, true);
    if (view->block.release && one_in(2)) {
        struct command *marker = command_begin(all, (struct access){0}, false);
        CL(clEnqueueBarrierWithWaitList(marker->queue->handle, LINKS(marker)));
        CL(clSetEventCallback(command_event(marker), CL_COMPLETE, settle_after_event,
                              legacy_create(view, view->size_bytes)));
        command_end(marker);
        return;
    }
    commands_await_conflicts(all);
    observe_equal(view->pointer, view->model, view->size_bytes);
    if (view->block.release)
        view->block.release(&view->block);
}

static bool has_relatives(const struct view *view)
{
    for (const struct view *other = actor->views; other < actor->views + VIEWS; other++)
        if (other->kind && other != view && other->root == view->root)
            return true;
    return false;
}

/* Commands may still use the object, unless the host's memory behind it goes at once. */
static void discard_memory_object(struct view *view)
{
    struct block *block = &view->block;
    if (!block->bytes || has_relatives(view) || one_in(2)) {
        if (block->bytes)
            CL(clSetMemObjectDestructorCallback(view->mem, settle_after_mem,
                                                legacy_create(view, 0)));
        CL(clReleaseMemObject(view->mem));
        return;
    }
    commands_await_conflicts(view_access_all(view, true));
    if (!block_is_mapping(block) || !has_habit("remap", 0)) {
        CL(clReleaseMemObject(view->mem));
        block->release(block);
        return;
    }
    /* The memory goes first, and whatever takes its place must outlive the object. */
    bool is_remapped = block_remap(block);
    if (is_remapped)
        memcpy(block->bytes, view->model, view->size_bytes);
    CL(clReleaseMemObject(view->mem));
    if (is_remapped) {
        REQUIRE(!memcmp(block->bytes, view->model, view->size_bytes));
        block->release(block);
    }
}

static void CL_CALLBACK free_svm(cl_command_queue queue, cl_uint count, void **pointers,
                                 void *context)
{
    (void)queue;
    for (cl_uint i = 0; i < count; i++)
        clSVMFree(context, pointers[i]);
}

static void discard_svm(struct view *view)
{
    struct access all = view_access_all(view, true);
    if (one_in(2)) {
        commands_await_conflicts(all);
        gates_let_go(); /* a driver may wait for its queues here */
        clSVMFree(program.context, view->pointer);
        return;
    }
    struct command *command = command_begin(all, (struct access){0}, false);
    CL(clEnqueueSVMFree(command->queue->handle, 1, (void *[]){view->pointer},
                        one_in(2) ? free_svm : NULL, program.context, LINKS(command)));
    command_end(command);
}

static void read_back(struct view *view)
{
    struct view copy = {.kind = HOST, .object = ++actor->object_count};
    add_model(&copy, view->size_bytes);
    copy.block = block_create(view->size_bytes);
    copy.pointer = copy.block.bytes;
    transfer_all(view, &copy);
    discard_host(&copy);
}

void view_discard(struct view *view)
{
    if (view->kind == MAPPING) {
        map_close(view);
        return;
    }
    maps_close_conflicts(view_access_all(view, true));
    if (view->kind != HOST)
        read_back(view);
    if (view->kind == HOST)
        discard_host(view);
    else if (view->kind == SVM)
        discard_svm(view);
    else
        discard_memory_object(view);
    view->kind = 0;
}
