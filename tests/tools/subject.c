/* Programs for the tools to look at. Usage: subject SCENARIO [ARG...] */
#include <assert.h>
#include <dirent.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <CL/cl.h>

#include "base/macros.h"

enum { ITEMS = 64, POLLS = 500, ROUNDS = 40 };

static const char step_source[] =
    "kernel void triple(global uint *a) { a[get_global_id(0)] *= 3; }\n"
    "kernel void add(global uint *a) { a[get_global_id(0)] += 1; }\n"
    "kernel void square(global uint *out)\n"
    "{\n"
    "    uint i = get_global_id(0);\n"
    "    out[i] = i < 99 ? i * i : 0; // <x&y>\n"
    "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static cl_uint values[ITEMS];

static void check(cl_int status)
{
    assert(status == CL_SUCCESS);
}

static cl_kernel build(const char *source, const char *options, const char *name)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    check(clReleaseProgram(program));
    return kernel;
}

static void launch(cl_command_queue on, cl_kernel kernel, size_t items, cl_event after,
                   cl_event *done)
{
    check(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, after != NULL,
                                 after ? &after : NULL, done));
}

static void print_first_value(void)
{
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("%u\n", values[0]);
}

static void overflow(char **words)
{
    (void)words;
    cl_kernel kernel = build(step_source, "", "square");
    for (int i = 0; i < 2; i++) {
        launch(queue, kernel, ITEMS + 8, NULL, NULL);
        clFinish(queue);
    }
    clReleaseKernel(kernel);
}

static void short_read(char **words)
{
    (void)words;
    void *volatile small = malloc(sizeof values / 2);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, small, 0, NULL, NULL);
    free(small);
}

/* Commands whose order shows in the result: first ones that run in another order than they were
 * enqueued in, and then more on one queue than the guard collects at once. */
static void order(char **words)
{
    (void)words;
    cl_kernel triple = build(step_source, "", "triple"), add = build(step_source, "", "add");
    cl_command_queue other = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), tripled;
    launch(other, triple, ITEMS, gate, &tripled);
    check(clFlush(other));
    launch(queue, add, ITEMS, NULL, NULL);
    check(clFinish(queue));
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    launch(queue, add, ITEMS, tripled, NULL);
    for (int i = 0; i < 2 * ROUNDS; i++)
        launch(queue, i % 3 ? add : triple, ITEMS, NULL, NULL);
    print_first_value();
    clReleaseEvent(gate);
    clReleaseEvent(tripled);
    clReleaseCommandQueue(other);
    clReleaseKernel(triple);
    clReleaseKernel(add);
}

static void poll_event(char **words)
{
    (void)words;
    cl_event event = clCreateUserEvent(context, NULL);
    cl_int state;
    for (int i = 0; i < 2 * POLLS; i++) {
        if (i >= POLLS)
            check(clFlush(queue));
        check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    }
    check(clSetUserEventStatus(event, CL_COMPLETE));
    clReleaseEvent(event);
}

/* All that could tell a program that profiling has been switched on behind its back. */
static void ask_about_profiling(char **words)
{
    (void)words;
    const cl_queue_properties lists[][3] = {
        {0}, {CL_QUEUE_PROPERTIES, 0}, {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}};
    for (size_t i = 0; i < COUNT(lists); i++) {
        cl_command_queue own =
            clCreateCommandQueueWithProperties(context, device, i ? lists[i] : NULL, NULL);
        cl_ulong flags, list[8] = {0}, time_ns;
        size_t size_bytes;
        cl_event event;
        check(clGetCommandQueueInfo(own, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
        check(
            clGetCommandQueueInfo(own, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size_bytes));
        check(clEnqueueWriteBuffer(own, buffer, CL_TRUE, 0, 4, values, 0, NULL, &event));
        printf("%" PRIu64 " %zu %" PRIu64 " %d\n", flags, size_bytes, list[1],
               clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time_ns, &time_ns,
                                       NULL));
        clReleaseEvent(event);
        clReleaseCommandQueue(own);
    }
}

static void *transfer_on_own_queue(void *unused)
{
    cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
    for (cl_uint i = 0, value; i < ROUNDS; i++)
        check(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    clReleaseCommandQueue(own);
    return unused;
}

static void threads_and_fork(char **words)
{
    (void)words;
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_create(&threads[i], NULL, transfer_on_own_queue, NULL);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    if (!fork())
        exit(0);
    wait(NULL);
}

/* SOURCE OPTIONS ITEMS GROUP_ITEMS: launches the kernel `probe`. */
static void run_source(char **words)
{
    cl_kernel kernel = build(words[0], words[1], "probe");
    size_t items = strtoul(words[2], NULL, 10), group_items = strtoul(words[3], NULL, 10);
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_items, 0, NULL, NULL));
    clFinish(queue);
    print_first_value();
    clReleaseKernel(kernel);
}

/* After some work: the device's compute units, and the cores that each thread may use. */
static void show_cores(char **words)
{
    overflow(words);
    cl_uint units;
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    char line[4096];
    int length = sprintf(line, "%u", units);
    DIR *threads = opendir("/proc/self/task");
    assert(threads);
    for (const struct dirent *entry; (entry = readdir(threads));) {
        cpu_set_t cores;
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread || sched_getaffinity(thread, sizeof cores, &cores))
            continue;
        for (size_t core = 0; core < CPU_SETSIZE && length < 4000; core++)
            length += CPU_ISSET(core, &cores) ? sprintf(line + length, " %zu", core) : 0;
    }
    closedir(threads);
    puts(line);
}

static const struct {
    const char *name;
    void (*run)(char **words);
} scenarios[] = {
    {"overflow", overflow},
    {"short-read", short_read},
    {"order", order},
    {"poll", poll_event},
    {"profiling", ask_about_profiling},
    {"threads", threads_and_fork},
    {"source", run_source},
    {"cores", show_cores},
};

int main(int argc, char **argv)
{
    size_t chosen = 0;
    while (argc > 1 && chosen < COUNT(scenarios) && strcmp(scenarios[chosen].name, argv[1]) != 0)
        chosen++;
    assert(argc > 1 && chosen < COUNT(scenarios));
    cl_platform_id platform;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof values,
                            values, NULL);
    scenarios[chosen].run(argv + 2);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
