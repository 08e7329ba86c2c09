/* Small applications for run_test.py, chosen by the first argument. A comment in capitals marks a
 * line that a report must name. */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static char **words;
static volatile sig_atomic_t signal_count;

static cl_program build(void (*callback)(cl_program, void *))
{
    const char *source = "kernel void good(global int *out, int n) { *out = n; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", callback, NULL); // BUILD
    return program;
}

static cl_int read_into(void *memory, size_t size_bytes)
{
    cl_int status =
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size_bytes, memory, 0, NULL, NULL); // READ
    return printf("%d\n", status);
}

static void do_nothing(void)
{
}

static void overrun(void)
{
    void *block = malloc(100);
    read_into(block, 101);
    read_into(block, 100);
    free(block);
}

static void overrun_often_and_vanish(void)
{
    char *block = malloc(100);
    for (int i = 0; i < 500; i++)
        read_into(block, 101);
    free(block);
    _exit(0);
}

static void overrun_in_children(void)
{
    for (int i = 0; i < 4; i++)
        if (fork() == 0) {
            for (int j = 0; j < 50; j++)
                clRetainMemObject((cl_mem)&j);
            _exit(0);
        }
    while (wait(NULL) > 0)
        continue;
}

static void finish_in_child(void)
{
    if (fork() == 0) {
        printf("inherited %d\n", clFinish(queue));
        printf("own %d\n", clFinish(clCreateCommandQueue(context, device, 0, NULL)));
        _exit(0);
    }
    wait(NULL);
    printf("parent %d\n", clFinish(queue));
}

static void exit_in_handler(void)
{
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): programs do this. */
    (void)signal(SIGALRM, exit);
    ualarm(20000, 0);
    for (;;) {
        clRetainMemObject(buffer);
        clReleaseMemObject(buffer);
    }
}

static void read_into_bad_pages(void)
{
    size_t size_bytes = strtoul(words[0], NULL, 0);
    char *pages =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    read_into(pages, size_bytes);
    mprotect(pages + size_bytes / 2, 4096, PROT_NONE);
    read_into(pages, size_bytes);
    read_into(pages + size_bytes / 2, 8);
}

static void use_loader_by_name(void)
{
    void *loader = dlopen(words[0], RTLD_NOW);
    cl_int (*retain)(cl_mem) = (cl_int (*)(cl_mem))dlsym(loader, "clRetainMemObject");
    printf("%d\n", retain((cl_mem)queue));
}

static void use_extensions(void)
{
    clCreateCommandQueueWithPropertiesKHR_fn known =
        (clCreateCommandQueueWithPropertiesKHR_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clCreateCommandQueueWithPropertiesKHR");
    printf("%d\n", clFinish(known(context, device, NULL, NULL)));
    cl_mem (*unknown)(void) =
        (cl_mem (*)(void))clGetExtensionFunctionAddressForPlatform(platform, "clCreateThingMock");
    printf("%d\n", clRetainMemObject(unknown()));
}

static void use_vendors_memory(void)
{
    const cl_mem_flags describes_memory = 1 << 29; /* CL_MEM_EXT_HOST_PTR_QCOM */
    void *description = malloc(32);
    cl_int status;
    clCreateBuffer(context, CL_MEM_USE_HOST_PTR | describes_memory, 4096, description, &status);
    printf("%d\n", status);
    void *on_device = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    clGetExtensionFunctionAddressForPlatform(platform, "clCreateThingMock");
    printf("%d\n", clEnqueueSVMMemcpy(queue, CL_TRUE, on_device, description, 32, 0, NULL, NULL));
    free(description);
}

static void name_platform(void)
{
    char name[64] = "";
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    printf("%s %d\n", name, clFinish(queue));
}

/* One kernel, through the stand-in and through a loader that was opened by its path. */
static void mix_loaders(void)
{
    cl_kernel kernel = clCreateKernel(build(NULL), "good", NULL);
    typedef cl_int (*set_arg_function)(cl_kernel, cl_uint, size_t, const void *);
    set_arg_function set_arg =
        (set_arg_function)dlsym(dlopen(words[0], RTLD_NOW), "clSetKernelArg");
    int value = 1;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clSetKernelArg(kernel, 1, sizeof value, &value);
    set_arg(kernel, 1, sizeof value, &(int){2});
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    printf("%d\n", value);
}

static void use_new_function(void)
{
    cl_int status;
    clCreateCommandQueueWithProperties(context, device, NULL, &status);
    printf("%d\n", status);
}

static void launch_three(void)
{
    cl_program program = build(NULL);
    cl_kernel good = clCreateKernel(program, "good", NULL),
              bad = clCreateKernel(program, "bad", NULL);
    clEnqueueTask(queue, good, 0, NULL, NULL);
    clEnqueueTask(queue, bad, 0, NULL, NULL); // BAD
    clEnqueueTask(queue, good, 0, NULL, NULL);
    puts("waiting");
    clFinish(queue); // FINISH
}

static void launch_for_ever(void)
{
    const char *source = "kernel void spin(volatile global int *flag) { *flag = 0; flag[*flag] = "
                         "1; while (*flag); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "spin", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueTask(queue, kernel, 0, NULL, NULL);
    puts("launched");
    clFinish(queue);
}

static void crash_when_built(cl_program program, void *data)
{
    (void)program, (void)data;
    pthread_kill(pthread_self(), SIGSEGV);
}

static void crash_in_own_code(void)
{
    build(words[0] ? crash_when_built : NULL);
    raise(SIGSEGV);
}

static void count_signal(int number)
{
    signal_count += number > 0;
}

static void keep_signals(void)
{
    static const int numbers[] = {SIGFPE, SIGINT, SIGSEGV, SIGUSR1, SIGXCPU};
    sigset_t usr1;
    struct sigaction action = {.sa_handler = count_signal};
    for (size_t i = 0; i < COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
    build(NULL);
    int kept = 0;
    for (size_t i = 0; i < COUNT(numbers); i++)
        kept += !sigaction(numbers[i], NULL, &action) && action.sa_handler == count_signal &&
                !raise(numbers[i]);
    sigemptyset(&usr1);
    sigaddset(&usr1, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &usr1, NULL);
    kill(getpid(), SIGUSR1);
    usleep(50000);
    printf("%d kept, %d taken\n", kept, signal_count);
}

static void misuse_api(void)
{
    size_t global = 1000, local = 48;
    char room[16];
    cl_program program = build(NULL);
    cl_kernel kernel = clCreateKernel(program, "good", NULL);
    clCreateKernel(program, "god", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
    clSetKernelArg(kernel, 1, sizeof global, &global);
    clSetKernelArg(kernel, 1, sizeof(int), &global);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, (16 << 20) - 8, sizeof room, room, 0, NULL, NULL);
    const char *source = "kernel void broken(void) { missing = 1; }";
    clBuildProgram(clCreateProgramWithSource(context, 1, &source, NULL, NULL), 0, NULL, "", NULL,
                   NULL);
}

/* The mock driver keeps nothing for a transfer, so any growth is the guard's. */
static void enqueue_a_million(void)
{
    size_t used_bytes[2];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < (round ? 1000000 : 10000); i++)
            clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof(void *), (void *)words, 0, NULL,
                                 NULL);
        used_bytes[round] = mallinfo2().uordblks;
    }
    printf("%td\n", (ptrdiff_t)(used_bytes[1] - used_bytes[0]));
}

static void abandon_user_event(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
    clReleaseEvent(gate);
    printf("%d\n", clFinish(queue));
}

static void wait_with_handler(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = count_signal}, NULL);
    printf("%d\n", clWaitForEvents(1, &gate));
}

static void *map_page(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void remap_page(void)
{
    munmap(map_page(), 4096);
}

/* main() has made remap_page() a handler of fork(), which runs with Belay's locks held. */
static void unmap_during_fork(void)
{
    static int result;
    clEnqueueReadBuffer(queue, buffer, !strcmp(words[0], "blocking"), 0, sizeof result, &result, 0,
                        NULL, NULL);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0)
            _exit(0);
        wait(NULL);
        clFlush(queue);
    }
    clFinish(queue);
}

static void remap_page_on_signal(int number)
{
    remap_page();
    count_signal(number);
}

/* With this many mappings, the hooks spend much of their time changing their list. */
static void map_in_handler(void)
{
    for (int i = 0; i < 3500; i++)
        map_page();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = remap_page_on_signal}, NULL);
    ualarm(200, 200);
    while (signal_count < 2000)
        remap_page();
    ualarm(0, 0);
    clFinish(queue);
    clFinish(queue);
}

static void launch_after_released_event(void)
{
    cl_kernel kernel = clCreateKernel(build(NULL), "good", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clSetKernelArg(kernel, 1, sizeof(int), &(int){1});
    cl_event gate = clCreateUserEvent(context, NULL), marker;
    clEnqueueMarkerWithWaitList(queue, 1, &gate, &marker);
    clReleaseEvent(marker); /* the driver keeps it while it is pending */
    printf("%d\n",
           clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 1, &marker, NULL));
    clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
}

static void *il_page;
static int cancel_state = -1;

static void supply_il_page(int number)
{
    (void)number;
    mprotect(il_page, 4096, PROT_READ);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
}

/* The handler runs when the driver reads the page, and so sees the thread's state in the call. */
static void look_inside_extension(void)
{
    clCreateProgramWithILKHR_fn create =
        (clCreateProgramWithILKHR_fn)clGetExtensionFunctionAddressForPlatform(
            platform, "clCreateProgramWithILKHR");
    mprotect(il_page = map_page(), 4096, PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = supply_il_page}, NULL);
    create(context, il_page, 64, NULL);
    puts(cancel_state == PTHREAD_CANCEL_DISABLE ? "deferred" : "not deferred");
}

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    {                                                                                              \
        #name, name                                                                                \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(do_nothing),
        SCENARIO(overrun),
        SCENARIO(overrun_often_and_vanish),
        SCENARIO(overrun_in_children),
        SCENARIO(finish_in_child),
        SCENARIO(exit_in_handler),
        SCENARIO(read_into_bad_pages),
        SCENARIO(use_loader_by_name),
        SCENARIO(use_extensions),
        SCENARIO(use_vendors_memory),
        SCENARIO(name_platform),
        SCENARIO(mix_loaders),
        SCENARIO(use_new_function),
        SCENARIO(wait_with_handler),
        SCENARIO(launch_three),
        SCENARIO(launch_for_ever),
        SCENARIO(crash_in_own_code),
        SCENARIO(keep_signals),
        SCENARIO(misuse_api),
        SCENARIO(enqueue_a_million),
        SCENARIO(abandon_user_event),
        SCENARIO(unmap_during_fork),
        SCENARIO(map_in_handler),
        SCENARIO(launch_after_released_event),
        SCENARIO(look_inside_extension),
    };
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (argc > 1 && !strcmp(argv[1], "unmap_during_fork"))
        pthread_atfork(remap_page, NULL, NULL);
    if (argc < 2 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return EXIT_FAILURE;
    words = argv + 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 16 << 20, NULL, NULL);
    for (size_t i = 0; i < COUNT(scenarios); i++)
        if (!strcmp(scenarios[i].name, argv[1])) {
            scenarios[i].run();
            return EXIT_SUCCESS;
        }
    return EXIT_FAILURE;
}
