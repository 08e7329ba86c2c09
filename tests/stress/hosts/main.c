/* Runs random host programs that are correct, one after another, on the first device.
 *
 *     random_hosts SEED COUNT
 *
 * Each prints its seed and a digest of all that it saw. One whose call fails, or whose memory
 * differs from the model, ends the process. compare.py runs them with and without the guard. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "host.h"
#include "support/check.h"

enum { MAX_ACTORS = 3 };

cl_device_id device;
bool is_on_belay, has_own_memory;
size_t part_alignment_bytes;
struct program program;

/* Most programs share these, since a vendor's driver takes long to build. */
static cl_context common_context;
static cl_program common_code;

static void CL_CALLBACK ignore_message(const char *message, const void *details, size_t size_bytes,
                                       void *unused)
{
    (void)message, (void)details, (void)size_bytes, (void)unused;
}

static cl_context create_context(bool has_callback)
{
    cl_int err = CL_SUCCESS;
    cl_context context = clCreateContext(NULL, 1, &device, has_callback ? ignore_message : NULL,
                                         has_callback ? &program : NULL, &err);
    CL(err);
    return context;
}

static void set_up(void)
{
    bool is_alone = one_in(16);
    program.is_in_common_context = !is_alone;
    program.context = is_alone ? create_context(one_in(2)) : common_context;
    program.code = is_alone || one_in(32) ? code_build(program.context) : common_code;
    for (size_t i = 0; i < SHARED_QUEUES; i++)
        program.queues[i] = queue_create();
    program.queue_of_callbacks = queue_create().handle;
}

static void tear_down(void)
{
    /* The queues keep the context alive. */
    if (!program.is_in_common_context)
        CL(clReleaseContext(program.context));
    if (program.code != common_code)
        CL(clReleaseProgram(program.code));
    for (size_t i = 0; i < SHARED_QUEUES; i++) {
        CL(clFinish(program.queues[i].handle));
        CL(clReleaseCommandQueue(program.queues[i].handle));
    }
    for (; program.errands; program.errands--)
        await_post(&program.errand_done);
    CL(clReleaseCommandQueue(program.queue_of_callbacks));
}

static void run_program(uint64_t seed)
{
    static struct actor director;
    program.seed = director.random = seed;
    program.digest = 0;
    actor = &director;
    program.habits = next_random(&director.random);
    set_up();
    size_t count = one_in(2) ? 1 : 1 + below(MAX_ACTORS);
    uint64_t seeds[MAX_ACTORS];
    pthread_t threads[MAX_ACTORS];
    for (size_t i = 0; i < MAX_ACTORS; i++)
        seeds[i] = next_random(&director.random);
    for (size_t i = 1; i < count; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, actor_run, &seeds[i]));
    actor_run(&seeds[0]);
    for (size_t i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    tear_down();
    printf("%" PRIu64 " %016" PRIx64 "\n", seed, program.digest);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: random_hosts SEED COUNT\n", stderr);
        return 2;
    }
    uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    cl_platform_id platform = NULL;
    program.seed = first;
    sem_init(&program.errand_done, 0, 0);
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    char name[256] = "";
    CL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    is_on_belay = !strcmp(name, "Belay");
    cl_device_type type = 0;
    cl_uint alignment_bits = 0;
    CL(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    CL(clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits,
                       &alignment_bits, NULL));
    has_own_memory = !(type & CL_DEVICE_TYPE_CPU);
    part_alignment_bytes = alignment_bits / 8;
    common_context = create_context(false);
    common_code = code_build_plainly(common_context);
    for (uint64_t i = 0; i < count; i++)
        run_program(first + i);
    CL(clReleaseProgram(common_code));
    CL(clReleaseContext(common_context));
    return 0;
}
