/* Random calls from several threads, with handles that are live, stale, mistyped or garbage, and
 * with wild sizes and offsets. Nothing may crash, hang or leak.
 *
 *     random_api bare|guarded [CALLS [SEED]]
 *
 * `bare` calls the runtime that is linked in, where every refusal must have a reason. `guarded`
 * calls the driver that the loader finds, and so its guard, with wild host pointers too. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"
#include "report/refusal.h"
#include "runtime/runtime.h"
#include "support/check.h"

enum { THREADS = 4, SHELF_SLOTS = 4, HOST_BYTES = 1 << 20, PAGE_BYTES = 4096 };
enum shelf { CONTEXTS, QUEUES, BUFFERS, IMAGES, SAMPLERS, PROGRAMS, KERNELS, EVENTS, SVM, SHELVES };

static const cl_icd_dispatch *api;
static cl_device_id device;
static cl_context home; /* most objects are made here, so that most of them go together */
static _Atomic(void *) shelves[SHELVES][SHELF_SLOTS];
static atomic_int live_contexts, unexplained;
static char host[HOST_BYTES];
static bool is_guarded;
static char *pages; /* one to read, one to read and write, and one that is out of bounds */
static unsigned long call_count = 200000, first_seed = 1;
static _Thread_local uint64_t seed;

static size_t below(size_t bound)
{
    return next_random(&seed) % bound;
}

static size_t wild(size_t tame)
{
    static const size_t extremes[] = {0, 1, 4097, SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 4};
    return below(16) ? tame : extremes[below(COUNT(extremes))];
}

static void *spoil(const void *sound)
{
    if (!is_guarded || below(40))
        return (void *)sound;
    char *end = pages + 2 * PAGE_BYTES;
    void *const choices[] = {pages, end - 1, end, (void *)8, (void *)(SIZE_MAX / 2), (void *)-8};
    return choices[below(COUNT(choices))];
}

static const size_t *wild_triple(size_t out[3], size_t base)
{
    for (int i = 0; i < 3; i++)
        out[i] = wild(base + (i == 2 ? 0 : below(3)));
    return below(32) ? spoil(out) : NULL;
}

static void *pick(enum shelf shelf)
{
    size_t dice = below(40);
    if (dice == 0)
        return (void *)(next_random(&seed) >> below(64)); /* NOLINT(performance-no-int-to-ptr) */
    if (shelf == CONTEXTS && dice > 2)
        return home;
    return shelves[dice == 1 ? below(SHELVES) : shelf][below(SHELF_SLOTS)];
}

static cl_int release(enum shelf shelf, void *handle)
{
    switch (shelf) {
    case CONTEXTS:
        return handle == home ? CL_SUCCESS : api->clReleaseContext(handle);
    case QUEUES:
        return api->clReleaseCommandQueue(handle);
    case SAMPLERS:
        return api->clReleaseSampler(handle);
    case PROGRAMS:
        return api->clReleaseProgram(handle);
    case KERNELS:
        return api->clReleaseKernel(handle);
    case EVENTS:
        return api->clReleaseEvent(handle);
    case SVM:
        api->clSVMFree(home, handle);
        return CL_SUCCESS;
    default:
        return api->clReleaseMemObject(handle);
    }
}

static void shelve(enum shelf shelf, void *handle)
{
    if (handle)
        release(shelf, atomic_exchange(&shelves[shelf][below(SHELF_SLOTS)], handle));
}

/* The last three arguments of an enqueue. */
struct links {
    cl_uint count;
    cl_event list[2], out;
};
#define LINKS(links)                                                                               \
    (links)->count, (links)->count ? spoil((void *)(links)->list) : NULL,                          \
        spoil((void *)&(links)->out)

static void CL_CALLBACK count_context_end(cl_context context, void *unused)
{
    (void)context, (void)unused;
    live_contexts--;
}

static cl_context create_context(void)
{
    cl_context context = api->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    live_contexts++;
    api->clSetContextDestructorCallback(context, count_context_end, NULL);
    return context;
}

static cl_int make_memory(struct links *links)
{
    (void)links;
    cl_int err = CL_SUCCESS;
    cl_mem_flags flags = below(4) ? 0 : (cl_mem_flags)1 << below(14);
    cl_buffer_region region = {wild(128 * below(2)), wild(256)};
    cl_image_desc desc = {.image_type = (cl_uint)wild(CL_MEM_OBJECT_IMAGE2D + below(6)),
                          .image_width = wild(6),
                          .image_height = wild(6),
                          .image_depth = wild(2),
                          .image_array_size = wild(6),
                          .image_row_pitch = wild(0),
                          .buffer = below(4) ? NULL : pick(below(2) ? BUFFERS : IMAGES)};
    cl_image_format format = {(cl_uint)wild(CL_R), (cl_uint)wild(CL_FLOAT)};
    size_t choice = below(3), size = wild(below(50) ? 1024 : HOST_BYTES);
    if (choice == 0)
        shelve(BUFFERS, api->clCreateBuffer(pick(CONTEXTS), flags, size, NULL, &err));
    else if (choice == 1)
        shelve(BUFFERS, api->clCreateSubBuffer(pick(BUFFERS), flags, CL_BUFFER_CREATE_TYPE_REGION,
                                               spoil(&region), &err));
    else
        shelve(IMAGES,
               api->clCreateImage(pick(CONTEXTS), flags, spoil(&format), spoil(&desc), NULL, &err));
    return err;
}

static cl_int make_other(struct links *links)
{
    (void)links;
    cl_int err = CL_SUCCESS;
    size_t choice = below(6);
    if (choice == 0)
        shelve(CONTEXTS, create_context());
    else if (choice == 1)
        shelve(QUEUES, api->clCreateCommandQueue(pick(CONTEXTS), device, below(5), &err));
    else if (choice == 2)
        shelve(SAMPLERS,
               api->clCreateSampler(pick(CONTEXTS), CL_TRUE, (cl_uint)wild(CL_ADDRESS_CLAMP),
                                    CL_FILTER_LINEAR, &err));
    else if (choice == 3)
        shelve(SVM, api->clSVMAlloc(home, 0, wild(256), (cl_uint)wild(0)));
    else if (choice == 4)
        shelve(KERNELS, api->clCreateKernel(pick(PROGRAMS), spoil(below(8) ? "k" : "other"), &err));
    else
        shelve(KERNELS, api->clCloneKernel(pick(KERNELS), &err));
    return err;
}

static cl_int build(struct links *links)
{
    (void)links;
    const char *source = "kernel void k(global int *p, int n) { if (n == 77) *p = 1; }";
    if (below(2))
        return api->clBuildProgram(pick(PROGRAMS), 0, NULL, NULL, NULL, NULL);
    cl_int err = CL_SUCCESS;
    cl_program program =
        api->clCreateProgramWithSource(pick(CONTEXTS), 1, spoil((void *)&source), NULL, &err);
    if (program && below(8))
        err = api->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    shelve(PROGRAMS, program);
    return err;
}

static cl_int release_any(struct links *links)
{
    (void)links;
    static const enum shelf choices[] = {CONTEXTS, QUEUES, BUFFERS, IMAGES, KERNELS, EVENTS, SVM};
    enum shelf shelf = choices[below(COUNT(choices))];
    return release(shelf, pick(shelf));
}

static cl_int query(struct links *links)
{
    (void)links;
    char out[64];
    cl_uint name = (cl_uint)below(6);
    size_t size = below(sizeof out);
    switch (below(6)) {
    case 0:
        return api->clGetMemObjectInfo(pick(BUFFERS), CL_MEM_SIZE + name, size, spoil(out), NULL);
    case 1:
        return api->clGetImageInfo(pick(IMAGES), CL_IMAGE_WIDTH + name, size, spoil(out), NULL);
    case 2:
        return api->clGetEventInfo(pick(EVENTS), CL_EVENT_COMMAND_QUEUE + name, size, spoil(out),
                                   NULL);
    case 3:
        return api->clGetEventProfilingInfo(pick(EVENTS), CL_PROFILING_COMMAND_QUEUED + name, size,
                                            spoil(out), NULL);
    case 4:
        return api->clGetProgramBuildInfo(pick(PROGRAMS), device, CL_PROGRAM_BUILD_STATUS + name,
                                          size, spoil(out), NULL);
    default:
        return api->clGetKernelWorkGroupInfo(
            pick(KERNELS), device, CL_KERNEL_WORK_GROUP_SIZE + name, size, spoil(out), NULL);
    }
}

static cl_int move_bytes(struct links *links)
{
    cl_command_queue queue = pick(QUEUES);
    cl_mem buffer = pick(BUFFERS);
    size_t offset = wild(4 * below(32)), size = wild(below(8) ? 64 : HOST_BYTES - 256);
    size_t from[3], to[3], region[3];
    switch (below(6)) {
    case 0:
        return api->clEnqueueReadBuffer(queue, buffer, (cl_bool)below(2), offset, size, spoil(host),
                                        LINKS(links));
    case 1:
        return api->clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, spoil(host),
                                         LINKS(links));
    case 2:
        return api->clEnqueueCopyBuffer(queue, buffer, pick(BUFFERS), offset, wild(0), size,
                                        LINKS(links));
    case 3:
        return api->clEnqueueFillBuffer(queue, buffer, spoil("abcd"), wild(4), offset, size,
                                        LINKS(links));
    case 4:
        return api->clEnqueueSVMMemFill(queue, pick(SVM), spoil("abcd"), wild(4), size,
                                        LINKS(links));
    default:
        return api->clEnqueueCopyBufferRect(queue, buffer, pick(BUFFERS), wild_triple(from, 0),
                                            wild_triple(to, 0), wild_triple(region, 1), wild(8),
                                            wild(0), wild(0), wild(0), LINKS(links));
    }
}

static cl_int move_pixels(struct links *links)
{
    static const float colour[4] = {0};
    size_t triples[3][3];
    const size_t *origin = wild_triple(triples[0], 0), *region = wild_triple(triples[1], 1);
    cl_command_queue queue = pick(QUEUES);
    cl_mem image = pick(IMAGES);
    switch (below(4)) {
    case 0:
        return api->clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, spoil(host),
                                       LINKS(links));
    case 1:
        return api->clEnqueueFillImage(queue, image, spoil(colour), origin, region, LINKS(links));
    case 2:
        return api->clEnqueueCopyImage(queue, image, pick(IMAGES), origin,
                                       wild_triple(triples[2], 0), region, LINKS(links));
    default:
        return api->clEnqueueCopyBufferToImage(queue, pick(BUFFERS), image, wild(0), origin, region,
                                               LINKS(links));
    }
}

static cl_int map(struct links *links)
{
    cl_int err = CL_SUCCESS;
    cl_mem buffer = pick(BUFFERS);
    void *view = api->clEnqueueMapBuffer(pick(QUEUES), buffer, (cl_bool)below(2), below(6), wild(0),
                                         wild(16), LINKS(links), &err);
    return err ? err
               : api->clEnqueueUnmapMemObject(pick(QUEUES), buffer, below(8) ? view : host, 0, NULL,
                                              NULL);
}

static cl_int launch(struct links *links)
{
    cl_kernel kernel = pick(KERNELS);
    void *argument = pick(below(8) ? BUFFERS : SAMPLERS);
    api->clSetKernelArg(kernel, (cl_uint)wild(0), wild(sizeof argument), spoil((void *)&argument));
    api->clSetKernelArg(kernel, 1, wild(sizeof(int)), &(int){0});
    if (!below(4))
        api->clSetKernelArgSVMPointer(kernel, (cl_uint)below(3), pick(SVM));
    size_t global[] = {below(2) * 64, 1, 1}, local[] = {below(2) ? 1 : 4097 * below(3), 1, 1};
    return api->clEnqueueNDRangeKernel(pick(QUEUES), kernel, (cl_uint)wild(1), NULL, spoil(global),
                                       spoil(local), LINKS(links));
}

static void CL_CALLBACK use_event(cl_event event, cl_int status, void *unused)
{
    (void)status, (void)unused;
    api->clGetEventInfo(event, CL_EVENT_CONTEXT, 0, NULL, NULL);
}

/* The thread that makes a user event sets it before it waits for anything. */
static cl_int gate(struct links *links)
{
    cl_int err = CL_SUCCESS;
    cl_event event = api->clCreateUserEvent(pick(CONTEXTS), &err);
    if (err)
        return err;
    api->clEnqueueBarrierWithWaitList(pick(QUEUES), 1, &event, &links->out);
    api->clSetEventCallback(links->out, (cl_int)below(4), use_event, NULL);
    shelve(EVENTS, event);
    return api->clSetUserEventStatus(event, below(8) ? CL_COMPLETE : -1);
}

static cl_int await(struct links *links)
{
    size_t choice = below(3);
    if (choice == 0)
        return api->clFinish(pick(QUEUES));
    if (choice == 1)
        return api->clWaitForEvents(links->count, spoil((void *)links->list));
    return api->clEnqueueMarkerWithWaitList(pick(QUEUES), LINKS(links));
}

static struct move {
    cl_int (*make)(struct links *links);
    unsigned weight; /* of 1000 */
    atomic_uint successes, refusals;
} moves[] = {
    {.make = make_memory, .weight = 120}, {.make = make_other, .weight = 150},
    {.make = build, .weight = 2},         {.make = release_any, .weight = 28},
    {.make = query, .weight = 100},       {.make = move_bytes, .weight = 200},
    {.make = move_pixels, .weight = 100}, {.make = map, .weight = 50},
    {.make = launch, .weight = 120},      {.make = gate, .weight = 50},
    {.make = await, .weight = 80},
};

static void *play(void *thread_seed)
{
    seed = *(const uint64_t *)thread_seed;
    for (unsigned long i = 0; i < call_count / THREADS; i++) {
        struct move *move = moves;
        for (size_t dice = below(1000); dice >= move->weight; move++)
            dice -= move->weight;
        struct links links = {below(2) ? 0 : (cl_uint)below(3), {pick(EVENTS), pick(EVENTS)}, NULL};
        refusal_take();
        cl_int err = move->make(&links);
        unexplained += err && !is_guarded && !refusal_take();
        ++*(err ? &move->refusals : &move->successes);
        shelve(EVENTS, links.out);
    }
    return NULL;
}

static void random_calls_do_no_harm(void **state)
{
    (void)state;
    pages = mmap(NULL, 3 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_false(mprotect(pages, PAGE_BYTES, PROT_READ) ||
                 mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_READ | PROT_WRITE));
    /* Not by way of the loader, which would read through a garbage handle. */
    cl_platform_id platform = NULL;
    assert_false(is_guarded && clGetPlatformIDs(1, &platform, NULL));
    api = platform ? *(const cl_icd_dispatch **)platform : runtime_dispatch();
    api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    home = create_context();
    pthread_t threads[THREADS];
    uint64_t seeds[THREADS], source = first_seed;
    for (size_t i = 0; i < THREADS; i++) {
        seeds[i] = next_random(&source);
        assert_int_equal(pthread_create(&threads[i], NULL, play, &seeds[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(unexplained, 0);
    for (size_t i = 0; i < COUNT(moves); i++) {
        print_message("move %zu: %u succeeded, %u refused\n", i, moves[i].successes,
                      moves[i].refusals);
        assert_true(moves[i].successes && moves[i].refusals);
    }
    for (enum shelf shelf = 0; shelf < SHELVES; shelf++)
        for (size_t i = 0; i < SHELF_SLOTS; i++)
            release(shelf, shelves[shelf][i]);
    assert_int_equal(api->clReleaseContext(home), CL_SUCCESS);
    /* Anything leaked, or stuck in a queue, would hold its context. */
    for (int tries = 0; live_contexts && tries < 20000; tries++)
        usleep(1000);
    assert_int_equal(live_contexts, 0);
}

int main(int argc, char **argv)
{
    is_guarded = argc > 1 && !strcmp(argv[1], "guarded");
    call_count = argc > 2 ? strtoul(argv[2], NULL, 10) : call_count;
    first_seed = argc > 3 ? strtoul(argv[3], NULL, 10) : first_seed;
    setenv("BELAY_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
