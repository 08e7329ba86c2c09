// Threads with a queue each map, launch and read back at once, in memory of every sort, while one forks.
// expect: none
#include "case.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 3,
       N = 4096,
       BYTES = N * sizeof(int),
       ROUNDS = 40 };
static cl_kernel kernels[THREADS];

static void add_one(cl_command_queue own_queue, cl_kernel kernel, cl_mem buffer)
{
    if (buffer) ARG(kernel, 0, buffer);
    CL(clEnqueueNDRangeKernel(own_queue, kernel, 1, NULL, &(size_t){N}, NULL, 0, NULL, NULL));
}

// It is written through `part`, which is at `first` in `whole`, and read through the other.
static void through_maps(cl_command_queue own_queue, cl_kernel kernel, cl_mem whole, cl_mem part, size_t first)
{
    int *view = clEnqueueMapBuffer(own_queue, part, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    for (int i = 0; i < N; i++) view[i] = i;
    CL(clEnqueueUnmapMemObject(own_queue, part, view, 0, NULL, NULL));
    add_one(own_queue, kernel, part);
    view = clEnqueueMapBuffer(own_queue, whole, CL_FALSE, CL_MAP_READ, first, BYTES, 0, NULL, NULL, NULL);
    CL(clFinish(own_queue));
    for (int i = 0; i < N; i++) EXPECT(view[i] == i + 1);
    CL(clEnqueueUnmapMemObject(own_queue, whole, view, 0, NULL, NULL));
}

static void through_svm(cl_command_queue own_queue, cl_kernel kernel, int *shared, int *result)
{
    CL(clEnqueueSVMMap(own_queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, 0, NULL, NULL));
    for (int i = 0; i < N; i++) shared[i] = i;
    CL(clEnqueueSVMUnmap(own_queue, shared, 0, NULL, NULL));
    CL(clSetKernelArgSVMPointer(kernel, 0, shared));
    add_one(own_queue, kernel, NULL);
    CL(clEnqueueSVMMemcpy(own_queue, CL_FALSE, result, shared, BYTES, 0, NULL, NULL));
    CL(clFinish(own_queue));
    for (int i = 0; i < N; i++) EXPECT(result[i] == i + 1), result[i] = 0;
}

static void *work(void *own_kernel)
{
    cl_kernel kernel = *(cl_kernel *)own_kernel;
    cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, NULL);
    int *array = iota(N), *result = iota(N), *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_mem whole = clCreateBuffer(context, 0, (size_t)2 * BYTES, NULL, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, BYTES}, NULL);
    cl_mem wrapped = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, array, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        through_maps(own_queue, kernel, whole, part, 1024);
        through_maps(own_queue, kernel, wrapped, wrapped, 0);
        through_svm(own_queue, kernel, shared, result);
    }
    clSVMFree(context, shared);
    CL(clReleaseMemObject(wrapped) | clReleaseMemObject(part) | clReleaseMemObject(whole));
    CL(clReleaseCommandQueue(own_queue));
    free(array);
    free(result);
    return NULL;
}

int main(void)
{
    begin_correct();
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++) kernels[k] = increment_kernel();
    for (int k = 0; k < THREADS; k++) pthread_create(&threads[k], NULL, work, (void *)&kernels[k]);
    for (int k = 0, status; k < 10; k++) {
        pid_t child = fork();
        if (!child) _exit(0);
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
    for (int k = 0; k < THREADS; k++) pthread_join(threads[k], NULL);
    return end();
}
