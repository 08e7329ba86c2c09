/* Machine code is made in the background, while the application goes on. */
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/opencl.h"

enum { THREADS = 3, ITEMS = 64 };

static const char adding[] = "kernel void k(global int *a, int n)\n"
                             "{ a[get_global_id(0)] = 10 * a[get_global_id(0)] + n; }";

static cl_kernel create_adder(cl_mem buffer, int term)
{
    cl_kernel kernel = opencl_kernel(adding, NULL, "k");
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof term, &term));
    return kernel;
}

static int first_of(cl_mem buffer)
{
    int first = -1;
    clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    return first;
}

static void assert_exits_with(pid_t child, int wanted)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), wanted);
}

static void launches_keep_their_arguments_and_order_and_outlive_their_kernels(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof(int));
    for (int term = 1; term <= 6;) {
        cl_kernel kernel = create_adder(buffer, 0);
        for (int i = 0; i < 2; i++, term++) {
            assert_cl(clSetKernelArg(kernel, 1, sizeof term, &term));
            assert_cl(opencl_launch(kernel, i ? 1 : ITEMS, 0));
        }
        assert_cl(clReleaseKernel(kernel));
    }
    assert_int_equal(first_of(buffer), 123456);
    assert_cl(clReleaseMemObject(buffer));
}

static void a_kernel_can_be_released_at_any_moment(void **state)
{
    (void)state;
    for (useconds_t pause_us = 0; pause_us < 80000; pause_us += 8000) {
        cl_kernel kernel = opencl_kernel(adding, NULL, "k");
        usleep(pause_us);
        assert_cl(clReleaseKernel(kernel));
    }
}

/* GCC 12's AddressSanitizer does not take its allocator's locks around a fork. A child can then
 * inherit one that a compilation's thread holds. */
static void skip_unless_fork_is_safe(void)
{
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
}

static void a_child_compiles_what_its_parent_had_begun(void **state)
{
    (void)state;
    skip_unless_fork_is_safe();
    for (useconds_t pause_us = 0; pause_us < 50000; pause_us += 10000) {
        cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof(int));
        cl_kernel kernel = create_adder(buffer, 7);
        /* A launch that has begun to run would be lost to the child. */
        cl_event go = opencl_user_event();
        assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 1, &go,
                                         NULL));
        usleep(pause_us);
        pid_t child = fork();
        if (!child) {
            alarm(100);
            _exit(clSetUserEventStatus(go, CL_COMPLETE) ? 1 : first_of(buffer));
        }
        assert_cl(clSetUserEventStatus(go, CL_COMPLETE));
        assert_int_equal(first_of(buffer), 7);
        assert_exits_with(child, 7);
        assert_cl(clReleaseEvent(go));
        assert_cl(clReleaseKernel(kernel));
        assert_cl(clReleaseMemObject(buffer));
    }
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event;
    (void)status;
    sem_post(semaphore);
}

static int await_callback(cl_event go, cl_event launched)
{
    sem_t ended;
    sem_init(&ended, 0, 0);
    alarm(20);
    return clSetEventCallback(launched, CL_COMPLETE, post, &ended) ||
           clSetUserEventStatus(go, CL_COMPLETE) || sem_wait(&ended);
}

static void a_child_need_not_wait_or_poll_to_get_its_code(void **state)
{
    (void)state;
    skip_unless_fork_is_safe();
    cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof(int));
    cl_kernel kernel = create_adder(buffer, 7);
    cl_event go = opencl_user_event(), launched = NULL;
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 1, &go,
                                     &launched));
    assert_cl(clFlush(cl.queue));
    pid_t child = fork();
    if (!child)
        _exit(await_callback(go, launched));
    assert_cl(clSetUserEventStatus(go, CL_COMPLETE));
    assert_exits_with(child, 0);
    assert_cl(clReleaseEvent(launched));
    assert_cl(clReleaseEvent(go));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseMemObject(buffer));
}

static int exit_while_compiling(const char *pause_us)
{
    opencl_set_up(NULL);
    assert_cl(opencl_launch(create_adder(opencl_buffer(NULL, ITEMS * sizeof(int)), 1), ITEMS, 0));
    usleep((useconds_t)strtoul(pause_us, NULL, 10));
    return 42;
}

static pid_t start_again(const char *argument)
{
    pid_t child = fork();
    if (!child) {
        alarm(100);
        execl("/proc/self/exe", "compiling_test", argument, NULL);
        _exit(1);
    }
    return child;
}

static void the_application_can_exit_at_any_moment(void **state)
{
    (void)state;
    static const char *const pauses_us[] = {"0", "10000", "30000", "50000"};
    for (size_t i = 0; i < COUNT(pauses_us); i++)
        assert_exits_with(start_again(pauses_us[i]), 42);
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

static bool has_unpinned_process_in_session(void)
{
    bool has_one = false;
    DIR *processes = opendir("/proc");
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        cpu_set_t cores;
        has_one |= getsid(process) == getpid() &&
                   !sched_getaffinity(process, sizeof cores, &cores) && CPU_COUNT(&cores) > 1;
    }
    if (processes)
        closedir(processes);
    return has_one;
}

/* As OpenMP does, it pins the main thread and leaves the other cores to further threads. */
static int compile_while_pinned(void)
{
    pthread_t other;
    cpu_set_t cores = {0};
    CPU_SET((size_t)sched_getcpu(), &cores);
    if (setsid() < 0 || pthread_create(&other, NULL, rest, NULL) ||
        sched_setaffinity(0, sizeof cores, &cores))
        return 1;
    opencl_set_up(NULL);
    cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof(int));
    for (int attempt = 0; attempt < 20; attempt++) {
        cl_event launched = NULL;
        assert_cl(clEnqueueTask(cl.queue, create_adder(buffer, 1), 0, NULL, &launched));
        assert_cl(clFlush(cl.queue));
        for (; opencl_status(launched) > CL_COMPLETE; usleep(1000))
            if (has_unpinned_process_in_session())
                return 0;
    }
    return 2;
}

static void compilers_are_not_confined_to_the_core_of_a_pinned_thread(void **state)
{
    (void)state;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) || CPU_COUNT(&cores) < 2)
        skip();
    assert_exits_with(start_again("pinned"), 0);
}

static unsigned count_compiling_threads(void)
{
    unsigned count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (struct dirent *task = tasks ? readdir(tasks) : NULL; task; task = readdir(tasks)) {
        char path[300], name[32] = "";
        (void)snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        FILE *file = fopen(path, "r");
        if (!file)
            continue;
        count += fgets(name, sizeof name, file) && strstr(name, "belay-compiler");
        (void)fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return count;
}

static void unused_kernels_are_compiled_only_a_few_at_a_time(void **state)
{
    (void)state;
    enum { KERNELS = 200 };
    static char source[KERNELS * 64];
    for (int i = 0; i < KERNELS; i++)
        (void)snprintf(source + strlen(source), 64, "kernel void k%d(global int *a) { *a = 1; }\n",
                       i);
    cl_program program = opencl_program(source, NULL);
    cl_kernel kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "k%d", i);
        kernels[i] = opencl_kernel_of(program, name);
    }
    /* Each may be on its way out while its successor starts. */
    assert_in_range(count_compiling_threads(), 0, 2 * THREADS);
    for (int i = 0; i < KERNELS; i++)
        assert_cl(clReleaseKernel(kernels[i]));
    assert_cl(clReleaseProgram(program));
}

/* Where the local size is a constant, LLVM would round otherwise than where it is not. */
static const char rounding[] =
    "kernel void k(global float *out) {\n"
    "    float x = 1.1f + 0.37f * get_global_id(0), size = get_local_size(0);\n"
    "    float sum = (size + 0.1f) * 0.7f + x;\n"
    "    for (int i = 0; i < get_local_size(0); i++)\n"
    "        sum += x * (i + 0.3f) / size + 0.1f * size;\n"
    "    out[get_global_id(0)] = sum / (size + 0.7f) + 1 / sqrt(x) + pow(x, size / 8);\n"
    "}";

/* A first launch gets code for its own local size, and a later small one gets general code. */
static void run_rounding(const char *options, bool is_general, float out[ITEMS])
{
    cl_kernel kernel = opencl_kernel(rounding, options, "k");
    cl_mem buffer = opencl_buffer(NULL, ITEMS * sizeof *out);
    opencl_set_mem(kernel, 0, buffer);
    for (size_t local = 8; is_general && local <= ITEMS; local *= 2)
        assert_cl(opencl_launch(kernel, ITEMS, local));
    assert_cl(opencl_launch(kernel, 60, 12));
    opencl_read(buffer, out, 60 * sizeof *out);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

static void all_variants_round_alike(void **state)
{
    (void)state;
    static const char *const options[] = {"", "-cl-fast-relaxed-math"};
    for (size_t i = 0; i < COUNT(options); i++) {
        float exact[ITEMS] = {0}, general[ITEMS] = {0};
        run_rounding(options[i], false, exact);
        run_rounding(options[i], true, general);
        assert_memory_equal(exact, general, sizeof exact);
    }
}

static const char pointing[] =
    "constant int table[2] = {3, 4}, other[2] = {50, 60};\n"
    "constant int *global from_start = table, *global stored;\n"
    "constant char *global word = \"abc\", *global stored_word;\n"
    "global int launches;\n"
    "kernel void k(global int *out) {\n"
    "    constant int inner[2] = {700, 800};\n"
    "    static constant int *global stored_inner;\n"
    "    if (get_global_id(0) + get_local_id(0))\n"
    "        return;\n"
    "    if (!launches++)\n"
    "        stored = other, stored_word = \"xyz\", stored_inner = inner;\n"
    "    *out = from_start[1] + stored[1] + stored_inner[1] + (word[1] == 'b') +\n"
    "           (stored_word[1] == 'y') + (from_start == table) + (stored == other);\n"
    "}";

static void all_variants_share_variables_and_what_they_point_to(void **state)
{
    (void)state;
    cl_kernel kernel = opencl_kernel(pointing, "-cl-std=CL3.0", "k");
    cl_mem buffer = opencl_buffer(NULL, sizeof(int));
    opencl_set_mem(kernel, 0, buffer);
    for (size_t local = 8; local <= ITEMS; local *= 2) {
        assert_cl(opencl_launch(kernel, ITEMS, local));
        assert_cl(clFinish(cl.queue));
        assert_int_equal(first_of(buffer), 868);
    }
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
}

static cl_int build_with_sub_groups(const char *statements)
{
    char source[512];
    snprintf(
        source, sizeof source,
        "kernel void k(global int *a) {\n"
        "    unsigned _BitInt(128) left = (unsigned _BitInt(128))a[get_global_id(0)] << 100, sum;\n"
        "    _BitInt(128) right = (_BitInt(128))a[64] << 101;\n"
        "    %s\n"
        "}",
        statements);
    cl_program program =
        clCreateProgramWithSource(cl.context, 1, (const char *[]){source}, NULL, NULL);
    cl_int err = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    char log[1024] = "";
    assert_cl(
        clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    assert_int_equal(strstr(log, "uses sub-groups, but computes with a type") != NULL, err != 0);
    assert_cl(clReleaseProgram(program));
    return err;
}

static void a_build_fails_if_sub_groups_cannot_run_in_lanes(void **state)
{
    (void)state;
    assert_int_equal(
        build_with_sub_groups("a[0] = sub_group_any(__builtin_add_overflow(left, right, &sum));"),
        CL_BUILD_PROGRAM_FAILURE);
    assert_cl(build_with_sub_groups(
        "__builtin_add_overflow(left, right, &sum); a[0] = sub_group_any(left > 5);"));
}

/* With no descriptors to spare, neither the cache nor the compiler can be reached. */
static void a_launch_fails_if_no_code_can_be_made(void **state)
{
    (void)state;
    cl_program program =
        clCreateProgramWithSource(cl.context, 1, (const char *[]){adding}, NULL, NULL);
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_mem buffer = opencl_buffer(NULL, 4096);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(clSetKernelArg(kernel, 1, sizeof(int), &(int){1}));
    cl_int outcomes[2];
    for (size_t attempt = 0; attempt < COUNT(outcomes); attempt++) {
        assert_cl(opencl_launch(kernel, ITEMS, ITEMS));
        outcomes[attempt] = clFinish(cl.queue);
    }
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    for (size_t attempt = 0; attempt < COUNT(outcomes); attempt++)
        assert_int_equal(outcomes[attempt], CL_OUT_OF_RESOURCES);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return strcmp(argv[1], "pinned") == 0 ? compile_while_pinned()
                                              : exit_while_compiling(argv[1]);
    setenv("BELAY_THREADS", "3", 1);
    setenv("XDG_CACHE_HOME", "/dev/null", 1); /* so that everything is compiled */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unused_kernels_are_compiled_only_a_few_at_a_time),
        cmocka_unit_test(launches_keep_their_arguments_and_order_and_outlive_their_kernels),
        cmocka_unit_test(a_kernel_can_be_released_at_any_moment),
        cmocka_unit_test(a_child_compiles_what_its_parent_had_begun),
        cmocka_unit_test(a_child_need_not_wait_or_poll_to_get_its_code),
        cmocka_unit_test(compilers_are_not_confined_to_the_core_of_a_pinned_thread),
        cmocka_unit_test(the_application_can_exit_at_any_moment),
        cmocka_unit_test(all_variants_round_alike),
        cmocka_unit_test(all_variants_share_variables_and_what_they_point_to),
        cmocka_unit_test(a_build_fails_if_sub_groups_cannot_run_in_lanes),
        cmocka_unit_test(a_launch_fails_if_no_code_can_be_made),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
