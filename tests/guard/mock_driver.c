/* A driver that checks nothing, accepts everything and, when MOCK_FAULT says so, misbehaves:
 *
 *   crash-in-call     dies in clBuildProgram
 *   crash-on-thread   dies on a thread of its own, in the kernel called "bad"
 *   hang              never finishes that kernel
 *   late-error        fails the clFinish after that kernel
 *   signals           takes the host's signals, and relies on its own SIGFPE handler
 *   gpu               calls its device a GPU
 *   old               has no function in the slots of OpenCL 2.0
 *
 * Built with MOCK_LOADER it is a program's own loader too, and can hide its table from Belay:
 *
 *   icd2              its handles have the table of cl_khr_icd 2.0, with nothing but two tags
 *   no-icd            they have none
 */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "guard/api.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#ifdef MOCK_LOADER
#define PLATFORM_NAME "Bundled"
#else
#define PLATFORM_NAME "Mock"
#endif

struct thing {
    const cl_icd_dispatch *dispatch;
    struct thing *next;
    bool is_bad;
};

static cl_icd_dispatch dispatch;
static const cl_icd_dispatch *shown_table = &dispatch;
static struct thing platform, device;
static struct thing *_Atomic things;
static atomic_size_t call_count;
static atomic_bool is_bad_kernel_running;
static sigjmp_buf recovery;

static bool is_fault(const char *name)
{
    const char *fault = getenv("MOCK_FAULT");
    return fault && !strcmp(fault, name);
}

/* With room after it, to serve as mapped or shared memory too. */
static struct thing *create_thing(void)
{
    struct thing *thing = calloc(1, 4096);
    if (!thing)
        abort();
    thing->dispatch = shown_table;
    thing->next = atomic_exchange(&things, thing);
    return thing;
}

static intptr_t accept_call(bool returns_pointer)
{
    call_count++;
    return returns_pointer ? (intptr_t)create_thing() : CL_SUCCESS;
}

#define DEFINE_STUB(name, result, return_, parameters, arguments)                                  \
    static result stub_##name parameters                                                           \
    {                                                                                              \
        return_(result) accept_call(!__builtin_types_compatible_p(result, int));                   \
    }
API_DISPATCHED_CALLS(DEFINE_STUB) // NOLINT(misc-unused-parameters,readability-non-const-parameter)
API_EXTENSION_CALLS(DEFINE_STUB)  // NOLINT(misc-unused-parameters,readability-non-const-parameter)

static cl_int answer(const void *value, size_t size_bytes, size_t capacity, void *out,
                     size_t *size_out)
{
    call_count++;
    if (out)
        memcpy(out, value, MIN(size_bytes, capacity));
    if (size_out)
        *size_out = size_bytes;
    return CL_SUCCESS;
}

static cl_int list_one(struct thing *thing, void *out, cl_uint *count)
{
    if (count)
        *count = 1;
    return answer((void *)&thing, sizeof(void *), sizeof(void *), out, NULL);
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *out, cl_uint *count)
{
    (void)capacity;
    return list_one(&platform, out, count);
}

static cl_int get_devices(cl_platform_id owner, cl_device_type type, cl_uint capacity,
                          cl_device_id *out, cl_uint *count)
{
    (void)owner, (void)type, (void)capacity;
    return list_one(&device, out, count);
}

static cl_int get_platform_info(cl_platform_id owner, cl_platform_info name, size_t capacity,
                                void *out, size_t *size_out)
{
    (void)owner;
    const char *text =
        name == CL_PLATFORM_EXTENSIONS && !is_fault("no-icd") ? "cl_khr_icd" : PLATFORM_NAME;
    return answer(text, strlen(text) + 1, capacity, out, size_out);
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t capacity, void *out,
                              size_t *size_out)
{
    const char *text = ((struct thing *)kernel)->is_bad ? "bad" : "good";
    return name == CL_KERNEL_FUNCTION_NAME
               ? answer(text, strlen(text) + 1, capacity, out, size_out)
               : answer(&(cl_uint){0}, sizeof(cl_uint), capacity, out, size_out);
}

static cl_int get_gpu_info(cl_device_id owner, cl_device_info name, size_t capacity, void *out,
                           size_t *size_out)
{
    (void)owner;
    cl_device_type type = name == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : 0;
    return answer(&type, MIN(sizeof type, capacity), capacity, out, size_out);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t capacity, void *out,
                             size_t *size_out)
{
    (void)name;
    cl_int status = ((struct thing *)event)->is_bad ? CL_RUNNING : CL_COMPLETE;
    return answer(&status, sizeof status, capacity, out, size_out);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    (void)program;
    call_count++;
    struct thing *kernel = create_thing();
    kernel->is_bad = !strcmp(name, "bad");
    if (error)
        *error = CL_SUCCESS;
    return (cl_kernel)kernel;
}

static __attribute__((noinline, no_sanitize("undefined"))) void *mock_crash(void *nowhere)
{
    *(volatile int *)nowhere = 1; // NOLINT(clang-analyzer-core.FixedAddressDereference)
    return nowhere;
}

static void *run_bad_kernel(void *unused)
{
    while (!is_bad_kernel_running)
        usleep(1000);
    mock_crash((void *)16);
    return unused;
}

static void recover(int number)
{
    siglongjmp(recovery, number);
}

static __attribute__((no_sanitize("undefined"))) void *divide_then_idle(void *is_done)
{
    volatile int zero = 0, quotient = 7;
    if (!sigsetjmp(recovery, true))
        quotient /= zero; // NOLINT(clang-analyzer-core.DivideZero)
    *(atomic_bool *)is_done = true;
    while (pause())
        continue;
    return NULL;
}

static void take_signals(void)
{
    static atomic_bool is_done;
    static const int taken[] = {SIGFPE, SIGINT, SIGSEGV, SIGUSR1, SIGXCPU};
    for (size_t i = 0; i < COUNT(taken); i++)
        sigaction(taken[i], &(struct sigaction){.sa_handler = recover}, NULL);
    pthread_create(&(pthread_t){0}, NULL, divide_then_idle, (void *)&is_done);
    while (!is_done)
        usleep(1000);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, program_callback callback, void *data)
{
    if (is_fault("crash-in-call"))
        mock_crash((void *)8);
    if (is_fault("crash-on-thread"))
        pthread_create(&(pthread_t){0}, NULL, run_bad_kernel, NULL);
    if (is_fault("signals"))
        take_signals();
    if (callback)
        callback(program, data);
    return stub_clBuildProgram(program, count, devices, options, callback, data);
}

static bool has_bad_kernel;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    has_bad_kernel |= ((struct thing *)kernel)->is_bad;
    if (event) {
        *event = (cl_event)create_thing();
        ((struct thing *)*event)->is_bad = has_bad_kernel && is_fault("hang");
    }
    return stub_clEnqueueTask(queue, kernel, wait_count, waits, event);
}

static cl_int finish(cl_command_queue queue)
{
    is_bad_kernel_running = has_bad_kernel;
    has_bad_kernel = false;
    if (is_bad_kernel_running && is_fault("late-error"))
        return CL_OUT_OF_RESOURCES;
    while (is_bad_kernel_running && (is_fault("hang") || is_fault("crash-on-thread")))
        pause();
    return stub_clFinish(queue);
}

/* A marker has always ended, and takes no memory. */
static struct thing marker = {.dispatch = &dispatch};

static cl_int enqueue_marker(cl_command_queue queue, cl_event *event)
{
    if (event)
        *event = (cl_event)&marker;
    return stub_clEnqueueMarker(queue, event);
}

static cl_int set_event_callback(cl_event event, cl_int status, event_callback callback, void *data)
{
    if (event == (cl_event)&marker && callback)
        callback(event, CL_COMPLETE, data);
    return stub_clSetEventCallback(event, status, callback, data);
}

static size_t count_calls(void)
{
    return call_count;
}

static void *find_function(cl_platform_id owner, const char *wanted)
{
    (void)owner;
#define LIST_STUB(name, ...) {#name, (void *)stub_##name},
    static const struct {
        const char *name;
        void *function;
    } functions[] = {{"clIcdGetPlatformIDsKHR", (void *)get_platforms},
                     {"clGetPlatformInfo", (void *)get_platform_info},
                     {"clGetCallCountMock", (void *)count_calls},
                     {"clCreateThingMock", (void *)create_thing},
                     API_EXTENSION_CALLS(LIST_STUB)};
    call_count++;
    for (size_t i = 0; i < COUNT(functions); i++)
        if (!strcmp(functions[i].name, wanted))
            return functions[i].function;
    return NULL;
}

#ifdef MOCK_LOADER
#define DEFINE_EXPORT(name, result, return_, parameters, arguments)                                \
    EXPORTED result name parameters                                                                \
    {                                                                                              \
        return_ dispatch.name arguments;                                                           \
    }
API_DISPATCHED_CALLS(DEFINE_EXPORT)
#else
EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    return find_function(NULL, func_name);
}
#endif

static void show_table(void)
{
    static cl_icd_dispatch tags;
    memcpy((void *)&tags.clGetPlatformIDs, &(uint64_t){0x4F50454E434C3331}, sizeof(uint64_t));
    memcpy((void *)&tags.clUnloadCompiler, (void *)&tags.clGetPlatformIDs, sizeof(uint64_t));
    if (is_fault("icd2"))
        shown_table = &tags;
    if (is_fault("no-icd"))
        shown_table = (const cl_icd_dispatch *)8;
    platform.dispatch = device.dispatch = shown_table;
}

__attribute__((constructor)) static void fill_dispatch(void)
{
#define FILL_SLOT(name, ...) .name = stub_##name,
    dispatch = (cl_icd_dispatch){API_DISPATCHED_CALLS(FILL_SLOT)};
    show_table();
    dispatch.clGetPlatformIDs = get_platforms;
    dispatch.clGetPlatformInfo = get_platform_info;
    dispatch.clGetDeviceIDs = get_devices;
    dispatch.clGetExtensionFunctionAddressForPlatform = find_function;
    dispatch.clBuildProgram = build;
    dispatch.clCreateKernel = create_kernel;
    dispatch.clGetKernelInfo = get_kernel_info;
    dispatch.clGetEventInfo = get_event_info;
    dispatch.clEnqueueTask = launch;
    dispatch.clFinish = finish;
    dispatch.clEnqueueMarker = enqueue_marker;
    dispatch.clSetEventCallback = set_event_callback;
    if (is_fault("gpu"))
        dispatch.clGetDeviceInfo = get_gpu_info;
    if (is_fault("old"))
        dispatch.clCreateCommandQueueWithProperties = NULL;
}
