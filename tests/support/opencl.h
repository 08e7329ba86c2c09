/* A context and a queue on the first device that the loader shows, for cmocka tests:
 *
 *     cmocka_run_group_tests(tests, opencl_set_up, opencl_tear_down)
 *
 * In CMake, belay_opencl_tests() builds such programs. */
#ifndef BELAY_TESTS_OPENCL_H
#define BELAY_TESTS_OPENCL_H

#include <CL/cl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "support/check.h"

#define assert_cl(call) assert_int_equal(call, CL_SUCCESS)

static struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order */
} cl;

static inline cl_command_queue opencl_queue(cl_command_queue_properties properties)
{
    cl_int err = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, properties, &err);
    assert_cl(err);
    return queue;
}

static inline int opencl_set_up(void **state)
{
    (void)state;
    cl_int err = CL_SUCCESS;
    assert_cl(clGetPlatformIDs(1, &cl.platform, NULL));
    assert_cl(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, 1, &cl.device, NULL));
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &err);
    assert_cl(err);
    cl.queue = opencl_queue(0);
    return 0;
}

static inline int opencl_tear_down(void **state)
{
    (void)state;
    assert_cl(clFinish(cl.queue));
    assert_cl(clReleaseCommandQueue(cl.queue));
    assert_cl(clReleaseContext(cl.context));
    return 0;
}

/* A buffer with a copy of `data`, or with zeros if that is NULL. */
static inline cl_mem opencl_buffer(const void *data, size_t size_bytes)
{
    void *zeros = data ? NULL : calloc(1, size_bytes);
    cl_int err = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, size_bytes,
                                   data ? (void *)data : zeros, &err);
    free(zeros);
    assert_cl(err);
    return buffer;
}

static inline void opencl_read(cl_mem buffer, void *out, size_t size_bytes)
{
    assert_cl(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size_bytes, out, 0, NULL, NULL));
}

static inline cl_program opencl_source(const char *source)
{
    cl_int err = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, &err);
    assert_cl(err);
    return program;
}

/* Fails the test, with the log, if the build does. */
static inline cl_program opencl_program(const char *source, const char *options)
{
    cl_program program = opencl_source(source);
    if (clBuildProgram(program, 0, NULL, options, NULL, NULL)) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail_msg("the build failed:\n%s", log);
    }
    return program;
}

typedef cl_int (*program_query)(cl_program, cl_program_info, size_t, void *, size_t *);

/* A program from the binary that `get_info` gives for `program`, which is released. */
static inline cl_program opencl_load_binary(cl_program program, program_query get_info)
{
    size_t size_bytes = 0;
    assert_cl(get_info(program, CL_PROGRAM_BINARY_SIZES, sizeof size_bytes, &size_bytes, NULL));
    const unsigned char *binary = malloc(size_bytes);
    assert_cl(get_info(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    cl_program copy =
        clCreateProgramWithBinary(cl.context, 1, &cl.device, &size_bytes, &binary, NULL, NULL);
    free((void *)binary);
    assert_cl(clReleaseProgram(program));
    return copy;
}

/* The same, built. */
static inline cl_program opencl_through_binary(cl_program program)
{
    cl_program copy = opencl_load_binary(program, clGetProgramInfo);
    assert_cl(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    return copy;
}

static inline cl_kernel opencl_kernel_of(cl_program program, const char *name)
{
    cl_int err = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &err);
    assert_cl(err);
    return kernel;
}

static inline cl_kernel opencl_kernel(const char *source, const char *options, const char *name)
{
    cl_program program = opencl_program(source, options);
    cl_kernel kernel = opencl_kernel_of(program, name);
    assert_cl(clReleaseProgram(program));
    return kernel;
}

static inline void opencl_set_mem(cl_kernel kernel, cl_uint index, cl_mem mem)
{
    assert_cl(clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&mem));
}

/* Enqueues a range of one dimension. A `local` of 0 leaves the choice to the device. */
static inline cl_int opencl_launch(cl_kernel kernel, size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &global, local ? &local : NULL, 0,
                                  NULL, NULL);
}

static inline cl_event opencl_user_event(void)
{
    cl_int err = CL_SUCCESS;
    cl_event event = clCreateUserEvent(cl.context, &err);
    assert_cl(err);
    return event;
}

static inline cl_int opencl_status(cl_event event)
{
    cl_int status = CL_QUEUED;
    assert_cl(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

/* Runs the kernel `k` of `source` as one group, on a copy of `before`, which is then read back. */
static inline void opencl_transform(const char *source, const char *options, size_t items,
                                    const void *before, void *after, size_t size_bytes)
{
    cl_program program = opencl_program(source, options);
    cl_kernel kernel = opencl_kernel_of(program, "k");
    cl_mem buffer = opencl_buffer(before, size_bytes);
    opencl_set_mem(kernel, 0, buffer);
    assert_cl(opencl_launch(kernel, items, items));
    opencl_read(buffer, after, size_bytes);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clReleaseProgram(program));
}

#endif
