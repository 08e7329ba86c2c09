#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "multibeam.h"

enum { SLEEP_US = 500 };

static const unsigned char source[] = {
#include "kernels.inc"
    0};

void device_check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        fail("%s failed with OpenCL error %d", what, status);
}

static void build(struct device *device)
{
    static char log[1 << 16];
    cl_int status;
    device->program = clCreateProgramWithSource(
        device->context, 1, &(const char *){(const char *)source}, NULL, &status);
    device_check(status, "clCreateProgramWithSource");
    status = clBuildProgram(device->program, 1, &device->id, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                              NULL);
        fail("the kernels did not build (OpenCL error %d):\n%s", status, log);
    }
}

struct device device_open(const struct options *options)
{
    cl_platform_id platforms[16];
    cl_uint count = 0, index = (cl_uint)options->platform;
    cl_int status;
    if (clGetPlatformIDs(COUNT(platforms), platforms, &count) || index >= count)
        fail("there is no OpenCL platform %u", index);
    struct device device = {.platform = platforms[index], .uses_sleep = options->uses_sleep};
    device_check(clGetDeviceIDs(device.platform, CL_DEVICE_TYPE_ALL, 1, &device.id, NULL),
                 "clGetDeviceIDs");
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    device_check(status, "clCreateContext");
    device.queue = clCreateCommandQueue(device.context, device.id, 0, &status);
    device_check(status, "clCreateCommandQueue");
    build(&device);
    return device;
}

void device_close(struct device *device)
{
    clReleaseProgram(device->program);
    clReleaseCommandQueue(device->queue);
    clReleaseContext(device->context);
}

cl_mem device_allocate(const struct device *device, size_t size_bytes, const void *content)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(device->context, content ? CL_MEM_COPY_HOST_PTR : CL_MEM_READ_WRITE,
                       size_bytes, (void *)content, &status);
    device_check(status, "clCreateBuffer");
    return buffer;
}

void device_launch(const struct device *device, const char *name, size_t columns, size_t rows,
                   const struct argument *arguments, size_t count)
{
    cl_int status;
    cl_kernel kernel = clCreateKernel(device->program, name, &status);
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++)
        status = clSetKernelArg(kernel, i, arguments[i].size_bytes, arguments[i].value);
    device_check(status, name);
    device_check(clEnqueueNDRangeKernel(device->queue, kernel, 2, NULL, (size_t[]){columns, rows},
                                        NULL, 0, NULL, NULL),
                 name);
    clReleaseKernel(kernel);
}

/* Some drivers spin a whole core in a blocking wait, which is what -use_sleep is for. Without the
 * flush, the commands might never start. */
static void await(const struct device *device, cl_event event)
{
    cl_int state = CL_QUEUED;
    device_check(device->uses_sleep ? clFlush(device->queue) : clWaitForEvents(1, &event),
                 "waiting");
    while (device->uses_sleep && state != CL_COMPLETE) {
        usleep(SLEEP_US);
        device_check(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL),
            "clGetEventInfo");
        device_check(state < 0 ? state : CL_SUCCESS, "a command");
    }
    clReleaseEvent(event);
}

void device_read(const struct device *device, cl_mem buffer, size_t size_bytes, void *out)
{
    cl_event event;
    device_check(
        clEnqueueReadBuffer(device->queue, buffer, CL_FALSE, 0, size_bytes, out, 0, NULL, &event),
        "clEnqueueReadBuffer");
    await(device, event);
}

void device_wait(const struct device *device)
{
    cl_event event;
    device_check(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &event), "a marker");
    await(device, event);
}
