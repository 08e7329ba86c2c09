/* Moves that enqueue transfers, maps and markers, and that wait. */
#include "api.h"

static cl_bool coin(void)
{
    return (cl_bool)below(2);
}

void move_bytes(void)
{
    cl_command_queue queue = pick(QUEUES);
    cl_mem buffer = pick(BUFFERS);
    size_t offset = wild(4 * below(32)), size = wild(below(8) ? 64 : HOST_BYTES - 256);
    size_t choice = below(5);
    if (choice == 0)
        api.clEnqueueReadBuffer(queue, buffer, coin(), offset, size, spoil(host), LINKS);
    else if (choice == 1)
        api.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, spoil(host), LINKS);
    else if (choice == 2)
        api.clEnqueueCopyBuffer(queue, buffer, pick(BUFFERS), offset, wild(0), size, LINKS);
    else if (choice == 3)
        api.clEnqueueFillBuffer(queue, buffer, spoil("abcd"), wild(4), offset, size, LINKS);
    else
        api.clEnqueueMigrateMemObjects(queue, (cl_uint)below(3),
                                       spoil((cl_mem[]){buffer, pick(IMAGES)}), wild(below(4)),
                                       LINKS);
}

/* Only the guard knows how much there is at a pointer. */
static size_t wild_on_host(size_t tame)
{
    return is_guarded && !below(16) ? SIZE_MAX >> below(3) : tame;
}

void move_rectangles(void)
{
    cl_command_queue queue = pick(QUEUES);
    cl_mem buffer = pick(BUFFERS);
    size_t triples[3][3], choice = below(3);
    const size_t *origin = wild_triple(triples[0], 0), *region = wild_triple(triples[1], 1);
    size_t in_host[] = {wild_on_host(below(8)), wild_on_host(0), wild_on_host(0)};
    if (choice == 0)
        api.clEnqueueReadBufferRect(queue, buffer, coin(), origin, spoil(in_host), region, wild(8),
                                    wild(0), wild_on_host(0), wild_on_host(0), spoil(host), LINKS);
    else if (choice == 1)
        api.clEnqueueWriteBufferRect(queue, buffer, coin(), origin, spoil(in_host), region, wild(8),
                                     wild(0), wild_on_host(0), wild_on_host(0), spoil(host), LINKS);
    else
        api.clEnqueueCopyBufferRect(queue, buffer, pick(BUFFERS), origin,
                                    wild_triple(triples[2], 0), region, wild(8), wild(0), wild(0),
                                    wild(0), LINKS);
}

void move_pixels(void)
{
    static const float colour[4] = {0};
    size_t triples[3][3], choice = below(6);
    const size_t *origin = wild_triple(triples[0], 0), *region = wild_triple(triples[1], 1);
    cl_command_queue queue = pick(QUEUES);
    cl_mem image = pick(IMAGES);
    if (choice == 0)
        api.clEnqueueReadImage(queue, image, CL_TRUE, origin, region, wild_on_host(0),
                               wild_on_host(0), spoil(host), LINKS);
    else if (choice == 1)
        api.clEnqueueWriteImage(queue, image, coin(), origin, region, wild_on_host(0),
                                wild_on_host(0), spoil(host), LINKS);
    else if (choice == 2)
        api.clEnqueueFillImage(queue, image, spoil(colour), origin, region, LINKS);
    else if (choice == 3)
        api.clEnqueueCopyImage(queue, image, pick(IMAGES), origin, wild_triple(triples[2], 0),
                               region, LINKS);
    else if (choice == 4)
        api.clEnqueueCopyImageToBuffer(queue, image, pick(BUFFERS), origin, region, wild(0), LINKS);
    else
        api.clEnqueueCopyBufferToImage(queue, pick(BUFFERS), image, wild(0), origin, region, LINKS);
}

static void CL_CALLBACK keep_svm(cl_command_queue queue, cl_uint count, void **pointers,
                                 void *unused)
{
    (void)queue, (void)count, (void)pointers, (void)unused;
}

void use_svm(void)
{
    cl_command_queue queue = pick(QUEUES);
    void *pointers[] = {pick(SVM), pick(SVM)};
    size_t size = wild(64), choice = below(7);
    /* To the queue of another context, this is host memory. */
    size_t copied = is_guarded ? size : below(SVM_BYTES / 2);
    if (choice == 0)
        api.clEnqueueSVMMemFill(queue, pointers[0], spoil("abcd"), wild(4), size, LINKS);
    else if (choice == 1)
        api.clEnqueueSVMMemcpy(queue, coin(), lasting_svm + below(SVM_BYTES / 2),
                               below(2) ? spoil(host) : lasting_svm, copied, LINKS);
    else if (choice == 2)
        api.clEnqueueSVMMemcpy(queue, coin(), spoil(host), lasting_svm, copied, LINKS);
    else if (choice == 3)
        api.clEnqueueSVMMap(queue, coin(), below(6), pointers[0], size, LINKS);
    else if (choice == 4)
        api.clEnqueueSVMUnmap(queue, pointers[0], LINKS);
    else if (choice == 5)
        api.clEnqueueSVMMigrateMem(queue, (cl_uint)below(3), spoil((void *)pointers),
                                   below(2) ? spoil((size_t[]){size, 0}) : NULL, wild(0), LINKS);
    else
        api.clEnqueueSVMFree(queue, (cl_uint)below(3), spoil((void *)pointers),
                             below(2) ? keep_svm : NULL, NULL, LINKS);
}

void map(void)
{
    bool is_image = !below(3);
    cl_mem mem = pick(is_image ? IMAGES : BUFFERS);
    size_t origin[3], region[3];
    void *view =
        is_image
            ? api.clEnqueueMapImage(pick(QUEUES), mem, coin(), below(6), wild_triple(origin, 0),
                                    wild_triple(region, 1), below(16) ? spoil(&(size_t){0}) : NULL,
                                    below(4) ? spoil(&(size_t){0}) : NULL, LINKS, NULL)
            : api.clEnqueueMapBuffer(pick(QUEUES), mem, coin(), below(6), wild(0), wild(16), LINKS,
                                     NULL);
    if (view)
        api.clEnqueueUnmapMemObject(pick(QUEUES), mem, below(8) ? view : host, 0, NULL, NULL);
}

static void CL_CALLBACK use_event(cl_event event, cl_int status, void *unused)
{
    (void)status, (void)unused;
    api.clGetEventInfo(event, CL_EVENT_CONTEXT, 0, NULL, NULL);
}

/* The thread that makes a user event sets it before it waits for anything. */
void gate(void)
{
    cl_event event = api.clCreateUserEvent(pick(CONTEXTS), NULL);
    if (!event)
        return;
    api.clEnqueueBarrierWithWaitList(pick(QUEUES), 1, &event, &links.out);
    api.clSetEventCallback(links.out, (cl_int)below(4), use_event, NULL);
    shelve(EVENTS, event);
    api.clSetUserEventStatus(event, below(8) ? CL_COMPLETE : -1);
}

void await(void)
{
    size_t choice = below(10);
    if (choice < 2)
        api.clFinish(pick(QUEUES));
    else if (choice < 4)
        api.clWaitForEvents(links.count, spoil((void *)links.list));
    else if (choice < 6)
        api.clEnqueueMarkerWithWaitList(pick(QUEUES), LINKS);
    else if (choice == 6)
        api.clFlush(pick(QUEUES));
    else if (choice == 7)
        api.clEnqueueMarker(pick(QUEUES), below(8) ? spoil((void *)&links.out) : NULL);
    else if (choice == 8)
        api.clEnqueueBarrier(pick(QUEUES));
    else
        api.clEnqueueWaitForEvents(pick(QUEUES), links.count, spoil((void *)links.list));
}
