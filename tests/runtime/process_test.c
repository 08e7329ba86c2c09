/* The driver as a guest in a process: fork, exit, dlclose, and threads that rest. */
#include <CL/cl_icd.h>
#include <dirent.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/opencl.h"

enum { LARGE_BYTES = 4 << 20 };

static atomic_bool has_begun, may_end;

static void CL_CALLBACK hold_a_worker(void *unused)
{
    (void)unused;
    has_begun = true;
    while (!may_end)
        usleep(100);
}

static void start_holding_a_worker(cl_event *event)
{
    has_begun = may_end = false;
    assert_cl(
        clEnqueueNativeKernel(cl.queue, hold_a_worker, NULL, 0, 0, NULL, NULL, 0, NULL, event));
    while (!has_begun)
        usleep(100);
}

static cl_int enqueue_fill(cl_mem buffer, int value, cl_event *event)
{
    return clEnqueueFillBuffer(cl.queue, buffer, &value, sizeof value, 0, LARGE_BYTES, 0, NULL,
                               event);
}

static bool holds(cl_mem buffer, int wanted)
{
    int last = 0;
    return !clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, LARGE_BYTES - sizeof last, sizeof last,
                                &last, 0, NULL, NULL) &&
           last == wanted;
}

static void assert_exits_with(pid_t child, int wanted)
{
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), wanted);
}

static void a_child_loses_the_running_command_and_runs_the_rest(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, LARGE_BYTES);
    cl_event running = NULL;
    start_holding_a_worker(&running);
    assert_cl(enqueue_fill(buffer, 1, NULL));
    pid_t child = fork();
    if (!child) {
        alarm(60);
        bool is_right = opencl_status(running) < 0 && clFinish(cl.queue) == CL_OUT_OF_RESOURCES &&
                        holds(buffer, 1) && !enqueue_fill(buffer, 2, NULL) && holds(buffer, 2);
        _exit(!is_right);
    }
    assert_exits_with(child, 0);
    may_end = true;
    assert_true(holds(buffer, 1));
    assert_int_equal(opencl_status(running), CL_COMPLETE);
    assert_cl(clReleaseEvent(running));
    assert_cl(clReleaseMemObject(buffer));
}

static void a_fork_at_any_moment_leaves_a_child_that_works(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, LARGE_BYTES);
    for (int round = 0; round < 30; round++) {
        for (int i = 0; i < 3; i++)
            assert_cl(enqueue_fill(buffer, i, NULL));
        usleep((useconds_t)round * 20);
        pid_t child = fork();
        if (!child) {
            alarm(60);
            clFinish(cl.queue);
            _exit(enqueue_fill(buffer, 9, NULL) || !holds(buffer, 9));
        }
        assert_exits_with(child, 0);
        assert_true(holds(buffer, 2));
    }
    assert_cl(clReleaseMemObject(buffer));
}

static int exit_while_busy(void)
{
    opencl_set_up(NULL);
    start_holding_a_worker(NULL);
    return 42;
}

static pid_t start_self(const char *part)
{
    pid_t child = fork();
    if (!child) {
        alarm(60);
        execl("/proc/self/exe", "process_test", part, NULL);
        _exit(1);
    }
    return child;
}

static void exit_does_not_wait_for_commands(void **state)
{
    (void)state;
    assert_exits_with(start_self("exit-while-busy"), 42);
}

/* How many of the driver's threads exist, and how many of them are on a core or want to be. */
static void count_threads(unsigned *all, unsigned *awake)
{
    *all = *awake = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (struct dirent *task = tasks ? readdir(tasks) : NULL; task; task = readdir(tasks)) {
        char path[300], line[128] = "";
        (void)snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = fopen(path, "r");
        if (!file)
            continue;
        if (fgets(line, sizeof line, file) && strstr(line, "(belay-worker)")) {
            ++*all;
            *awake += strstr(line, ") R") != NULL;
        }
        (void)fclose(file);
    }
    if (tasks)
        closedir(tasks);
}

static void workers_are_no_more_than_asked_for_and_fall_asleep(void **state)
{
    (void)state;
    cl_mem buffer = opencl_buffer(NULL, LARGE_BYTES);
    for (int i = 0; i < 50; i++)
        assert_cl(enqueue_fill(buffer, i, NULL));
    assert_true(holds(buffer, 49));
    unsigned all = 0, awake = 1;
    for (int tries = 0; awake && tries < 10000; tries++) {
        usleep(1000);
        count_threads(&all, &awake);
    }
    assert_in_range(all, 1, 3);
    assert_int_equal(awake, 0);
    assert_cl(clReleaseMemObject(buffer));
}

/* Loads the driver as a loader would, leaves a command running, and unloads it. */
static int unload_while_busy(void)
{
    for (int round = 0; round < 3; round++) {
        void *driver = dlopen(BELAY_DRIVER, RTLD_LAZY);
        clIcdGetPlatformIDsKHR_fn get_platforms =
            driver ? (clIcdGetPlatformIDsKHR_fn)dlsym(driver, "clIcdGetPlatformIDsKHR") : NULL;
        if (!get_platforms || get_platforms(1, &cl.platform, NULL))
            return 1;
        const cl_icd_dispatch *api = *(const cl_icd_dispatch *const *)cl.platform;
        has_begun = may_end = false;
        api->clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL);
        cl.context = api->clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
        cl.queue = api->clCreateCommandQueue(cl.context, cl.device, 0, NULL);
        if (api->clEnqueueNativeKernel(cl.queue, hold_a_worker, NULL, 0, 0, NULL, NULL, 0, NULL,
                                       NULL))
            return 1;
        while (!has_begun)
            usleep(100);
        dlclose(driver);
        may_end = true;
        if (api->clFinish(cl.queue) || api->clReleaseCommandQueue(cl.queue) ||
            api->clReleaseContext(cl.context))
            return 1;
    }
    return 43;
}

static void the_driver_survives_dlclose(void **state)
{
    (void)state;
    assert_exits_with(start_self("unload-while-busy"), 43);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return strcmp(argv[1], "exit-while-busy") ? unload_while_busy() : exit_while_busy();
    setenv("BELAY_THREADS", "3", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_loses_the_running_command_and_runs_the_rest),
        cmocka_unit_test(a_fork_at_any_moment_leaves_a_child_that_works),
        cmocka_unit_test(exit_does_not_wait_for_commands),
        cmocka_unit_test(workers_are_no_more_than_asked_for_and_fall_asleep),
        cmocka_unit_test(the_driver_survives_dlclose),
    };
    return cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down);
}
