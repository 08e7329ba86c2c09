/* What the guard adds to an enqueue. guard.py runs this with and without it.
 * Prints the nanoseconds that each operation takes: the best of many short rounds. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/macros.h"

enum { ROUNDS = 200, REPEATS = 500, WRITE_BYTES = 256 };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;
static char *source;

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

static void write_from_heap(void)
{
    check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, WRITE_BYTES, source, 0, NULL, NULL));
}

static void set_argument(void)
{
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&buffer));
}

static void measure(const char *name, void (*operation)(void))
{
    uint64_t best_ns = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = clock_now_ns();
        for (int i = 0; i < REPEATS; i++)
            operation();
        uint64_t taken_ns = clock_now_ns() - start_ns;
        best_ns = MIN(best_ns, taken_ns);
        check(clFinish(queue));
    }
    printf("%s: %.1f\n", name, (double)best_ns / (double)REPEATS);
}

int main(void)
{
    const char *text = "kernel void empty(global int *unused) {}";
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    kernel = clCreateKernel(program, "empty", NULL);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, WRITE_BYTES, NULL, NULL);
    source = calloc(1, WRITE_BYTES);
    measure("clSetKernelArg", set_argument);
    measure("launch", launch);
    measure("launch and clFinish", launch_and_finish);
    measure("launch and release its event", launch_with_event);
    measure("non-blocking write from the heap", write_from_heap);
    return EXIT_SUCCESS;
}
