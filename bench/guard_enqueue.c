/* What the guard adds to an enqueue. guard.py runs this with and without it.
 * Usage: guard_enqueue [THREADS [ROUNDS]]. Each thread has a queue, a kernel and a buffer of its
 * own. Prints the nanoseconds that each operation takes a thread, in the best of many short rounds.
 */
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/macros.h"

enum { REPEATS = 1000, WRITE_BYTES = 256, MOST_THREADS = 64 };

static cl_device_id device;
static cl_context context;
static cl_program program;
static _Thread_local cl_command_queue queue;
static _Thread_local cl_kernel kernel, indirect;
static _Thread_local cl_mem buffer;
static _Thread_local char *source, *mapped_source;

static size_t thread_count = 1, round_count = 200;
static pthread_barrier_t barrier;
static _Thread_local size_t own_index;
static uint64_t starts_ns[MOST_THREADS], ends_ns[MOST_THREADS];

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static void launch(void)
{
    size_t size = 1;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL));
}

static void launch_and_finish(void)
{
    launch();
    check(clFinish(queue));
}

static void launch_with_event(void)
{
    size_t size = 1;
    cl_event event;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, &event));
    check(clReleaseEvent(event));
}

/* Nothing can prove its store safe beforehand, so on a vendor's device it runs with checks. */
static void launch_indirect(void)
{
    size_t size = 1;
    check(clEnqueueNDRangeKernel(queue, indirect, 1, NULL, &size, &size, 0, NULL, NULL));
}

static void launch_indirect_and_finish(void)
{
    launch_indirect();
    check(clFinish(queue));
}

static void launch_after_event(void)
{
    static _Thread_local cl_event latest;
    size_t size = 1;
    cl_event event;
    check(clEnqueueNDRangeKernel(queue, indirect, 1, NULL, &size, &size, latest != NULL,
                                 latest ? &latest : NULL, &event));
    if (latest)
        check(clReleaseEvent(latest));
    latest = event;
}

static void write_from_heap(void)
{
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, WRITE_BYTES, source, 0, NULL, NULL));
}

/* The guard has to ask the kernel about these pages. */
static void write_from_mapping(void)
{
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, WRITE_BYTES, mapped_source, 0, NULL,
                               NULL));
}

static void set_argument(void)
{
    cl_mem argument = buffer;
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&argument));
}

/* From the first thread's start to the last one's end, so a round in which they took turns is long.
 */
static uint64_t round_ns(void)
{
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    for (size_t i = 0; i < thread_count; i++) {
        start_ns = MIN(start_ns, starts_ns[i]);
        end_ns = MAX(end_ns, ends_ns[i]);
    }
    return end_ns - start_ns;
}

static void measure(const char *name, void (*operation)(void))
{
    uint64_t best_ns = UINT64_MAX;
    for (size_t round = 0; round < round_count; round++) {
        pthread_barrier_wait(&barrier);
        starts_ns[own_index] = clock_now_ns();
        for (int i = 0; i < REPEATS; i++)
            operation();
        ends_ns[own_index] = clock_now_ns();
        check(clFinish(queue));
        pthread_barrier_wait(&barrier);
        best_ns = MIN(best_ns, round_ns());
    }
    if (!own_index)
        printf("%s: %.1f\n", name, (double)best_ns / (double)REPEATS);
}

static void *measure_all(void *index)
{
    own_index = (size_t)index;
    queue = clCreateCommandQueue(context, device, 0, NULL);
    kernel = clCreateKernel(program, "empty", NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, WRITE_BYTES, NULL, NULL);
    source = calloc(1, WRITE_BYTES);
    mapped_source = mmap(NULL, WRITE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    measure("clSetKernelArg", set_argument);
    measure("launch", launch);
    measure("launch and clFinish", launch_and_finish);
    measure("launch and release its event", launch_with_event);
    indirect = clCreateKernel(program, "indirect", NULL);
    check(clSetKernelArg(indirect, 0, sizeof(cl_mem), (void *)&buffer));
    check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, WRITE_BYTES, source, 0, NULL, NULL));
    measure("indirect launch", launch_indirect);
    measure("indirect launch and clFinish", launch_indirect_and_finish);
    measure("indirect launch after an event", launch_after_event);
    measure("non-blocking write from the heap", write_from_heap);
    measure("non-blocking write from a mapping", write_from_mapping);
    return NULL;
}

int main(int argc, char **argv)
{
    thread_count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    round_count = argc > 2 ? strtoul(argv[2], NULL, 10) : round_count;
    if (thread_count < 1 || thread_count > MOST_THREADS) {
        fprintf(stderr, "THREADS must be from 1 to %d\n", MOST_THREADS);
        return EXIT_FAILURE;
    }
    const char *text = "kernel void empty(global int *unused) {}\n"
                       "kernel void indirect(global int *data) { data[data[0] + 1] = 0; }\n";
    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    pthread_barrier_init(&barrier, NULL, (unsigned)thread_count);
    pthread_t threads[MOST_THREADS] = {0};
    for (size_t i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, measure_all, (void *)i))
            return EXIT_FAILURE;
    measure_all(NULL);
    for (size_t i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
