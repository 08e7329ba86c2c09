/* Builds, launches and releases, over and over. Once the pools and caches have filled, the heap,
 * resident memory, descriptors, mappings and threads must stay flat.
 *
 *     soak [SECONDS [SEED]]
 *
 * Without a time it plays a fixed number of rounds. */
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/file.h"
#include "support/opencl.h"
#include "support/scratch.h"

enum {
    ITEMS = 1024,
    /* Of handles made and released in each round. The warm-up must pass the 16,384 that are held
     * back from reuse. */
    CHURN = 100,
    PERIODS = 10,
    WARM_UP_PERIODS = 3,
    LEAST_ROUNDS_PER_PERIOD = 100,
    NEW_SOURCE_EVERY = 125,
};

static uint64_t seed = 1, duration_s;
static atomic_int live_contexts;

static unsigned below(unsigned bound)
{
    return (unsigned)(next_random(&seed) % bound);
}

/* ---- One round ---- */

static const char source[] =
    "constant int salt = SALT;\n"
    "kernel void reverse(global int *a, local int *tile, read_only image2d_t image) {\n"
    "    int i = get_local_id(0);\n"
    "    tile[i] = get_global_id(0) + salt + read_imagei(image, (int2)(0)).x;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    a[get_global_id(0)] = tile[get_local_size(0) - 1 - i];\n"
    "}\n";

static cl_program through_the_linker(const char *options)
{
    cl_program object = opencl_source(source);
    assert_cl(clCompileProgram(object, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(cl.context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL);
    assert_cl(clReleaseProgram(object));
    return linked;
}

static cl_kernel make_kernel(int salt, unsigned way)
{
    char options[32];
    snprintf(options, sizeof options, "-DSALT=%d", salt);
    cl_program program = way == 0 ? through_the_linker(options) : opencl_program(source, options);
    if (way == 1)
        program = opencl_through_binary(program);
    cl_kernel kernel = opencl_kernel_of(program, "reverse");
    assert_cl(clReleaseProgram(program));
    return kernel;
}

static void CL_CALLBACK release_event(cl_event event, cl_int status, void *unused)
{
    (void)status, (void)unused;
    clReleaseEvent(event);
}

static void churn(cl_mem buffer)
{
    for (int i = 0; i < CHURN; i++) {
        cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                        &(cl_buffer_region){0, sizeof i}, NULL);
        cl_event event = NULL;
        assert_cl(clEnqueueFillBuffer(cl.queue, part, &i, sizeof i, 0, sizeof i, 0, NULL, &event));
        assert_cl(i % 10 ? clReleaseEvent(event)
                         : clSetEventCallback(event, CL_COMPLETE, release_event, NULL));
        assert_cl(clReleaseMemObject(part));
    }
    size_t size_bytes = (size_t)1 << below(23);
    void *shared = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, size_bytes, 0);
    assert_cl(clEnqueueSVMMemFill(cl.queue, shared, "x", 1, size_bytes, 0, NULL, NULL));
    assert_cl(clEnqueueSVMFree(cl.queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
}

/* One launch in eight overruns its buffer, and fails. */
static void launch(cl_kernel kernel, cl_mem buffer, int salt, size_t group)
{
    cl_mem image =
        clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32},
                        1, 1, 0, &(int){7}, NULL);
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, group * sizeof(int), NULL));
    opencl_set_mem(kernel, 2, image);
    bool overruns = !below(8);
    assert_cl(opencl_launch(kernel, ITEMS + overruns * group, group));
    assert_int_equal(clFinish(cl.queue), overruns ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
    int *view = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ, 0, ITEMS * sizeof(int),
                                   0, NULL, NULL, NULL);
    assert_int_equal(view[ITEMS - 1], ITEMS - group + (size_t)salt + 7);
    assert_cl(clEnqueueUnmapMemObject(cl.queue, buffer, view, 0, NULL, NULL));
    assert_cl(clReleaseMemObject(image));
}

static void CL_CALLBACK count_context_end(cl_context context, void *unused)
{
    (void)context, (void)unused;
    live_contexts--;
}

static void *play(void *number)
{
    /* Most sources are in the cache. The others start the compiler, and one fails to build. */
    unsigned round = *(const unsigned *)number;
    bool is_new = round % NEW_SOURCE_EVERY == 0;
    int salt = is_new ? (int)round + 1 : 0;
    opencl_set_up(NULL);
    live_contexts++;
    assert_cl(clSetContextDestructorCallback(cl.context, count_context_end, NULL));
    if (is_new) {
        cl_program broken = opencl_source("oops");
        assert_int_equal(clBuildProgram(broken, 0, NULL, NULL, NULL, NULL),
                         CL_BUILD_PROGRAM_FAILURE);
        assert_cl(clReleaseProgram(broken));
    }
    cl_kernel kernel = make_kernel(salt, below(3));
    cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof(int));
    churn(buffer);
    launch(kernel, buffer, salt, (size_t)16 << below(2));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    opencl_tear_down(NULL);
    return NULL;
}

/* Every fourth round has a thread to itself, since the driver keeps memory for each that waits. */
static void play_next_round(void)
{
    static unsigned round;
    pthread_t thread;
    if (++round % 4)
        play(&round);
    else
        assert_false(pthread_create(&thread, NULL, play, &round) || pthread_join(thread, NULL));
    for (int tries = 0; live_contexts && tries < 200000; tries++)
        usleep(100);
    assert_int_equal(live_contexts, 0);
}

/* ---- Gauges ---- */

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static size_t resident_bytes(void)
{
    struct text status = {0};
    assert_true(file_read("/proc/self/status", 1 << 20, &status));
    const char *line = strstr(text_string(&status), "RssAnon:");
    size_t size_bytes = line ? strtoul(line + strlen("RssAnon:"), NULL, 10) << 10 : 0;
    text_free(&status);
    return size_bytes;
}

static size_t mapping_count(void)
{
    struct text maps = {0};
    assert_true(file_read("/proc/self/maps", 1 << 30, &maps));
    size_t count = 0;
    for (size_t i = 0; i < maps.length; i++)
        count += maps.bytes[i] == '\n';
    text_free(&maps);
    return count;
}

static size_t descriptor_count(void)
{
    return scratch_count("/proc/self/fd/*");
}

static bool has_monitor(void)
{
    glob_t names;
    bool is_found = false;
    assert_int_equal(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        OWNED struct text name = {0};
        is_found |=
            file_read(names.gl_pathv[i], 64, &name) && strstr(text_string(&name), "belay-monitor");
    }
    globfree(&names);
    return is_found;
}

static size_t thread_count(void)
{
    return scratch_count("/proc/self/task/*");
}

#ifdef __SANITIZE_ADDRESS__ /* it holds freed memory back, and looks for leaks itself */
#define OF_MEMORY(slack) (SIZE_MAX / 2)
#else
#define OF_MEMORY(slack) (slack)
#endif

/* The slack is the same for a run of any length, so a longer run finds a slower leak. */
static const struct gauge {
    const char *name;
    size_t (*read)(void);
    size_t slack;
} gauges[] = {
    {"heap bytes", heap_bytes, OF_MEMORY(128 << 10)},
    {"resident bytes", resident_bytes, OF_MEMORY(4 << 20)},
    {"mappings", mapping_count, OF_MEMORY(4)},
    {"descriptors", descriptor_count, 0},
    {"threads", thread_count, 0},
};

static void take_readings(size_t least[COUNT(gauges)])
{
    for (size_t i = 0; i < COUNT(gauges); i++) {
        size_t reading = gauges[i].read();
        least[i] = MIN(least[i], reading);
    }
}

/* A period's figure is its least, since a leak raises the floor and a busy moment does not. */
static unsigned play_period(size_t least[COUNT(gauges)])
{
    enum { ROUNDS_PER_READING = 10 };
    uint64_t end_ns = clock_now_ns() + duration_s * 1000000000 / PERIODS;
    memset(least, 0xff, COUNT(gauges) * sizeof *least);
    unsigned rounds = 0;
    do {
        for (int i = 0; i < ROUNDS_PER_READING; i++, rounds++)
            play_next_round();
        take_readings(least);
    } while (rounds < LEAST_ROUNDS_PER_PERIOD || clock_now_ns() < end_ns);
    /* A fault starts a thread that stays for a quarter of a second, which may span all readings. */
    for (int tries = 0; has_monitor() && tries < 1000; tries++)
        usleep(10000);
    take_readings(least);
    return rounds;
}

static void nothing_grows(void **state)
{
    (void)state;
    size_t least[PERIODS][COUNT(gauges)];
    for (unsigned period = 0, rounds = 0; period < PERIODS; period++) {
        rounds += play_period(least[period]);
        print_message("%7u rounds", rounds);
        for (size_t i = 0; i < COUNT(gauges); i++)
            print_message(", %zu %s", least[period][i], gauges[i].name);
        print_message("\n");
    }
    const size_t *first = least[WARM_UP_PERIODS], *last = least[PERIODS - 1];
    for (size_t i = 0; i < COUNT(gauges); i++)
        if (last[i] > first[i] + gauges[i].slack)
            fail_msg("%s grew from %zu to %zu", gauges[i].name, first[i], last[i]);
}

int main(int argc, char **argv)
{
    /* glibc counts the freed blocks in its threads' caches as in use, and they fill very slowly.
     * It also keeps a stack and an arena for the most threads that have ever run at once. */
    if (!getenv("GLIBC_TUNABLES") && !setenv("GLIBC_TUNABLES",
                                             "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1:"
                                             "glibc.pthread.stack_cache_size=0",
                                             1))
        execv("/proc/self/exe", argv);
    duration_s = argc > 1 ? strtoull(argv[1], NULL, 10) : duration_s;
    seed = argc > 2 ? strtoull(argv[2], NULL, 10) : seed;
    setenv("BELAY_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {SCRATCH_TEST(nothing_grows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
