/* Random arguments, and the shelves on which all threads keep their handles. */
#include <sys/mman.h>

#include "api.h"
#include "support/check.h"

enum { SHELF_SLOTS = 4, PAGE_BYTES = 4096 };

_Thread_local uint64_t seed;
_Thread_local struct links links;
cl_device_id device;
cl_context home;
char host[HOST_BYTES], *lasting_svm;
atomic_int live_contexts;

static _Atomic(void *) shelves[SHELVES][SHELF_SLOTS];
static char *pages; /* one to read, one to read and write, and one that is out of bounds */

size_t below(size_t bound)
{
    return next_random(&seed) % bound;
}

size_t wild(size_t tame)
{
    static const size_t extremes[] = {0, 1, 4097, SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 4};
    return below(16) ? tame : extremes[below(COUNT(extremes))];
}

void *spoil(const void *sound)
{
    if (!is_guarded || below(40))
        return (void *)sound;
    char *end = pages + 2 * PAGE_BYTES;
    void *const choices[] = {pages, end - 1, end, (void *)8, (void *)(SIZE_MAX / 2), (void *)-8};
    return choices[below(COUNT(choices))];
}

const size_t *wild_triple(size_t out[3], size_t base)
{
    for (int i = 0; i < 3; i++)
        out[i] = wild(base + (i == 2 ? 0 : below(3)));
    return below(32) ? spoil(out) : NULL;
}

void *pick(enum shelf shelf)
{
    size_t dice = below(40);
    if (dice == 0)
        return (void *)(next_random(&seed) >> below(64)); /* NOLINT(performance-no-int-to-ptr) */
    if (shelf == CONTEXTS && dice > 2)
        return home;
    if (shelf == DEVICES && dice > 4)
        return device;
    return shelves[dice == 1 ? below(SHELVES) : shelf][below(SHELF_SLOTS)];
}

cl_platform_id pick_platform(void)
{
    return below(8) ? platform : pick(DEVICES);
}

void release(enum shelf shelf, void *handle)
{
    if (handle == home)
        return;
    if (shelf == DEVICES)
        (below(2) ? api.clReleaseDevice : api.clReleaseDeviceEXT)(handle);
    else if (shelf == CONTEXTS)
        api.clReleaseContext(handle);
    else if (shelf == QUEUES)
        api.clReleaseCommandQueue(handle);
    else if (shelf == SAMPLERS)
        api.clReleaseSampler(handle);
    else if (shelf == PROGRAMS)
        api.clReleaseProgram(handle);
    else if (shelf == KERNELS)
        api.clReleaseKernel(handle);
    else if (shelf == EVENTS)
        api.clReleaseEvent(handle);
    else if (shelf == SVM)
        api.clSVMFree(home, handle);
    else
        api.clReleaseMemObject(handle);
}

static void CL_CALLBACK count_context_end(cl_context context, void *unused)
{
    (void)context, (void)unused;
    live_contexts--;
}

/* Another thread may have a stale handle that names the context, and release it first. */
static void count_context(cl_context context)
{
    live_contexts++;
    if (api.clSetContextDestructorCallback(context, count_context_end, NULL))
        live_contexts--;
}

void shelve(enum shelf shelf, void *handle)
{
    if (handle && shelf == CONTEXTS)
        count_context(handle);
    if (handle)
        release(shelf, atomic_exchange(&shelves[shelf][below(SHELF_SLOTS)], handle));
}

void arguments_set_up(void)
{
    pages = mmap(NULL, 3 * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_false(mprotect(pages, PAGE_BYTES, PROT_READ) ||
                 mprotect(pages + PAGE_BYTES, PAGE_BYTES, PROT_READ | PROT_WRITE));
    assert_int_equal(api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL), 0);
    home = api.clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    count_context(home);
    lasting_svm = api.clSVMAlloc(home, 0, SVM_BYTES, 0);
    assert_non_null(lasting_svm);
}

void arguments_tear_down(void)
{
    for (enum shelf shelf = 0; shelf < SHELVES; shelf++)
        for (size_t i = 0; i < SHELF_SLOTS; i++)
            release(shelf, shelves[shelf][i]);
    release(SVM, lasting_svm);
    assert_int_equal(api.clReleaseContext(home), CL_SUCCESS);
}
