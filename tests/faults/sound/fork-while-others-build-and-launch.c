// The program forks again and again while other threads build, launch and release programs, which loads and
// unloads their code. Each child does the same once. It must not hang or crash.
// expect: none
// cflags: -pthread
// sanitizer: no
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 16,
       THREADS = 2,
       FORKS = 100 };

static atomic_bool should_stop;

static bool go_round(const char *source)
{
    const size_t items = ITEMS;
    int values[ITEMS] = {0};
    cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "mark", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    clEnqueueNDRangeKernel(own_queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    clEnqueueReadBuffer(own_queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(own_queue);
    return values[ITEMS - 1] == 1;
}

static void *keep_busy(void *source)
{
    while (!should_stop) EXPECT(go_round(source));
    return NULL;
}

int main(void)
{
    static char sources[THREADS + 1][80] = {"kernel void mark(global int *a) { a[get_global_id(0)] = 1; }",
                                            "kernel void mark(global int *a) { a[get_global_id(0)] += 1; }",
                                            "kernel void mark(global int *a) { a[get_global_id(0)] |= 1; }"};
    begin_correct();
    for (int i = 0; i <= THREADS; i++) EXPECT(go_round(sources[i]));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) EXPECT(pthread_create(&threads[i], NULL, keep_busy, sources[i]) == 0);
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(20);
            _exit(!go_round(sources[THREADS]));
        }
        int status = 0;
        EXPECT(child > 0 && waitpid(child, &status, 0) == child);
        if (status) printf("child %d ended with the wait status %d\n", i, status);
        EXPECT(status == 0);
    }
    should_stop = true;
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    return end();
}
