/* Checks that the host's cost of an operation does not grow with the number of objects that are
 * alive. Usage: belay run [--checks=all] growth [PATTERN...]
 *
 * For each pattern, or each one named, it prints the CPU time per operation, over all threads, with
 * 2,000 and with 20,000 objects. The exit status is 1 if any grows more than 3 times, and 2 if
 * something else goes wrong. Every pattern is correct OpenCL. */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/macros.h"

#define CL(call) check((call), __LINE__)

enum { FEW = 2000, MANY = 20000, MAX_GROWTH = 3, PIECE_BYTES = 256 };

static cl_int err;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void check(cl_int status, int line)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "error code %d at line %d\n", status, line);
    exit(2);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    CL(memory ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    return memory;
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Empties the caches and reads the clock. Otherwise few objects would be cheaper just because they
 * fit in a cache. */
static double start_cold(void)
{
    static volatile char filler[128 << 20];
    for (size_t i = 0; i < sizeof filler; i += 64)
        filler[i]++;
    return cpu_seconds();
}

/* Each pattern returns the CPU seconds that its `count` operations took, and releases what it made.
 */

/* Sets user events, each of which holds back one command of the queue. */
static double set_user_events(size_t count, bool newest_first)
{
    cl_event *gates = (cl_event *)allocate(count, sizeof(cl_event));
    for (size_t i = 0; i < count; i++) {
        gates[i] = clCreateUserEvent(context, &err);
        CL(err);
        CL(clEnqueueMarkerWithWaitList(queue, 1, &gates[i], NULL));
    }
    double start = start_cold();
    for (size_t i = 0; i < count; i++)
        CL(clSetUserEventStatus(gates[newest_first ? count - 1 - i : i], CL_COMPLETE));
    CL(clFinish(queue));
    double seconds = cpu_seconds() - start;
    for (size_t i = 0; i < count; i++)
        CL(clReleaseEvent(gates[i]));
    free((void *)gates);
    return seconds;
}

static double set_newest_first(size_t count)
{
    return set_user_events(count, true);
}

static double set_oldest_first(size_t count)
{
    return set_user_events(count, false);
}

/* Unmaps regions of one buffer that are all mapped at once. */
static double unmap_regions(size_t count)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, count * PIECE_BYTES, NULL, &err);
    CL(err);
    void **regions = (void **)allocate(count, sizeof *regions);
    for (size_t i = 0; i < count; i++) {
        regions[i] = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, i * PIECE_BYTES,
                                        PIECE_BYTES, 0, NULL, NULL, &err);
        CL(err);
    }
    double start = start_cold();
    for (size_t i = 0; i < count; i++)
        CL(clEnqueueUnmapMemObject(queue, buffer, regions[i], 0, NULL, NULL));
    CL(clFinish(queue));
    double seconds = cpu_seconds() - start;
    free((void *)regions);
    CL(clReleaseMemObject(buffer));
    return seconds;
}

/* Drains an out-of-order queue that holds fills of one buffer with a barrier after each. */
static double drain_barriers(size_t count)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                        0};
    cl_command_queue unordered =
        clCreateCommandQueueWithProperties(context, device, properties, &err);
    CL(err);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL, &err);
    CL(err);
    cl_event gate = clCreateUserEvent(context, &err);
    CL(err);
    CL(clEnqueueBarrierWithWaitList(unordered, 1, &gate, NULL));
    for (cl_uint i = 0; i < count; i++) {
        CL(clEnqueueFillBuffer(unordered, buffer, &i, sizeof i, 0, sizeof i, 0, NULL, NULL));
        CL(clEnqueueBarrierWithWaitList(unordered, 0, NULL, NULL));
    }
    double start = start_cold();
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFinish(unordered));
    double seconds = cpu_seconds() - start;
    CL(clReleaseEvent(gate));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(unordered));
    return seconds;
}

/* Creates CL_MEM_USE_HOST_PTR buffers over consecutive pieces of one heap block. */
static double wrap_host_memory(size_t count)
{
    char *memory = allocate(count, PIECE_BYTES);
    cl_mem *buffers = (cl_mem *)allocate(count, sizeof(cl_mem));
    double start = start_cold();
    for (size_t i = 0; i < count; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, PIECE_BYTES,
                                    memory + i * PIECE_BYTES, &err);
        CL(err);
    }
    double seconds = cpu_seconds() - start;
    for (size_t i = 0; i < count; i++)
        CL(clReleaseMemObject(buffers[i]));
    free((void *)buffers);
    free(memory);
    return seconds;
}

static cl_mem create_buffer(size_t size_bytes)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, size_bytes, NULL, &err);
    CL(err);
    return buffer;
}

static cl_event hold_back(cl_command_queue held)
{
    cl_event gate = clCreateUserEvent(context, &err);
    CL(err);
    CL(clEnqueueBarrierWithWaitList(held, 1, &gate, NULL));
    return gate;
}

static void let_run(cl_event gate)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clReleaseEvent(gate));
}

/* Uploads the pieces of one heap block on one queue, and reads them back on another that has waited
 * once. */
static double transfer_pieces(size_t count)
{
    char *up = allocate(count, PIECE_BYTES), *down = allocate(count, PIECE_BYTES);
    cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, &err);
    CL(err);
    cl_mem buffer = create_buffer(count * PIECE_BYTES);
    cl_event gate = hold_back(queue), uploaded;
    double start = start_cold();
    for (size_t at = 0; at < count * PIECE_BYTES; at += PIECE_BYTES)
        CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, at, PIECE_BYTES, up + at, 0, NULL, NULL));
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &uploaded));
    CL(clEnqueueBarrierWithWaitList(other, 1, &uploaded, NULL));
    for (size_t at = 0; at < count * PIECE_BYTES; at += PIECE_BYTES)
        CL(clEnqueueReadBuffer(other, buffer, CL_FALSE, at, PIECE_BYTES, down + at, 0, NULL, NULL));
    let_run(gate);
    CL(clFlush(queue));
    CL(clFinish(other));
    double seconds = cpu_seconds() - start;
    CL(clReleaseEvent(uploaded));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(other));
    free(up);
    free(down);
    return seconds;
}

/* Reads the same bytes again and again on an out-of-order queue that is held back. */
static double read_unordered(size_t count)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                        0};
    cl_command_queue unordered =
        clCreateCommandQueueWithProperties(context, device, properties, &err);
    CL(err);
    char *copies = allocate(count, PIECE_BYTES);
    cl_mem buffer = create_buffer(PIECE_BYTES);
    cl_event gate = hold_back(unordered);
    double start = start_cold();
    for (size_t at = 0; at < count * PIECE_BYTES; at += PIECE_BYTES)
        CL(clEnqueueReadBuffer(unordered, buffer, CL_FALSE, 0, PIECE_BYTES, copies + at, 0, NULL,
                               NULL));
    let_run(gate);
    CL(clFinish(unordered));
    double seconds = cpu_seconds() - start;
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(unordered));
    free(copies);
    return seconds;
}

/* Frees heap blocks that each lie behind a CL_MEM_USE_HOST_PTR buffer, and then releases the
 * buffers. */
static double free_behind_buffers(size_t count)
{
    cl_mem *buffers = (cl_mem *)allocate(count, sizeof(cl_mem));
    double start = start_cold();
    for (size_t i = 0; i < count; i++) {
        void *block = allocate(1, PIECE_BYTES);
        buffers[i] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, PIECE_BYTES, block, &err);
        CL(err);
        free(block);
    }
    for (size_t i = 0; i < count; i++)
        CL(clReleaseMemObject(buffers[i]));
    double seconds = cpu_seconds() - start;
    free((void *)buffers);
    return seconds;
}

static void ignore_event(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

/* Gives one event many callbacks. */
static double add_callbacks(size_t count)
{
    cl_event gate = hold_back(queue);
    double start = start_cold();
    for (size_t i = 0; i < count; i++)
        CL(clSetEventCallback(gate, CL_COMPLETE, ignore_event, NULL));
    let_run(gate);
    CL(clFinish(queue));
    return cpu_seconds() - start;
}

static const struct pattern {
    const char *name;
    double (*run)(size_t count);
} patterns[] = {
    {"events-newest-first", set_newest_first},
    {"events-oldest-first", set_oldest_first},
    {"unmaps", unmap_regions},
    {"barriers", drain_barriers},
    {"host-pointers", wrap_host_memory},
    {"freed-host-pointers", free_behind_buffers},
    {"pieces", transfer_pieces},
    {"unordered-reads", read_unordered},
    {"callbacks", add_callbacks},
};

/* Short runs are noisy, so this averages over up to 40,000 operations or half a second. */
static double microseconds_each(const struct pattern *pattern, size_t count)
{
    double seconds = 0;
    size_t operations = 0;
    for (; operations < 40000 && seconds < 0.5; operations += count)
        seconds += pattern->run(count);
    return seconds * 1e6 / (double)operations;
}

static bool grows(const struct pattern *pattern)
{
    pattern->run(FEW); // warm-up
    double few = microseconds_each(pattern, FEW), many = microseconds_each(pattern, MANY);
    bool too_much = many > (double)MAX_GROWTH * few;
    printf("%-20s %12.2f %12.2f %6.1fx%s\n", pattern->name, few, many, many / few,
           too_much ? "  GROWS" : "");
    return too_much;
}

static const struct pattern *pattern_named(const char *name)
{
    for (size_t i = 0; i < COUNT(patterns); i++)
        if (strcmp(patterns[i].name, name) == 0)
            return &patterns[i];
    fprintf(stderr, "no such pattern: %s\n", name);
    exit(2);
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    CL(err);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &err);
    CL(err);

    printf("%-20s %12s %12s %7s\n", "pattern", "us at 2,000", "us at 20,000", "growth");
    bool failed = false;
    int count = argc > 1 ? argc - 1 : (int)COUNT(patterns);
    for (int i = 0; i < count; i++)
        failed |= grows(argc > 1 ? pattern_named(argv[i + 1]) : &patterns[i]);

    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(context));
    return failed;
}
