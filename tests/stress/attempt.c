/* Builds a source and launches its kernel `k(global int *, local int *)`, which may fail. Then it
 * runs a sound kernel in the same context, which may not.
 *
 *     attempt [source=FILE] [options=FILE] [buffer=BYTES|most] [local=BYTES] [group=ITEMS]
 *
 * The status is 0 if both worked, 10 if only the second did, 11 if the second failed, and 12 if
 * there was no context. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

enum { STATUS_REFUSED = 10, STATUS_BROKEN = 11, STATUS_NO_CONTEXT = 12, ANSWER = 42 };

struct plan {
    struct text source, options;
    size_t buffer_bytes, local_bytes, group_items;
};

static const char sound_source[] = "kernel void k(global int *a, local int *b) { *a = 42; }";
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static cl_int launch(cl_kernel kernel, cl_mem buffer, const struct plan *plan)
{
    cl_int answer = 0;
    cl_int err = clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    err = err ? err : clSetKernelArg(kernel, 1, plan->local_bytes, NULL);
    err = err ? err
              : clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &plan->group_items,
                                       &plan->group_items, 0, NULL, NULL);
    err =
        err ? err
            : clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof answer, &answer, 0, NULL, NULL);
    if (!err && answer != ANSWER)
        abort();
    return err;
}

static cl_int carry_out(const struct plan *plan)
{
    const char *source = plan->source.length ? plan->source.bytes : sound_source;
    cl_int err = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    err = err ? err : clBuildProgram(program, 0, NULL, text_string(&plan->options), NULL, NULL);
    cl_kernel kernel = err ? NULL : clCreateKernel(program, "k", &err);
    cl_mem buffer = err ? NULL : clCreateBuffer(context, 0, plan->buffer_bytes, NULL, &err);
    err = err ? err : launch(kernel, buffer, plan);
    if (buffer)
        clReleaseMemObject(buffer);
    if (kernel)
        clReleaseKernel(kernel);
    if (program)
        clReleaseProgram(program);
    return err;
}

static bool read_word(struct plan *plan, char *word)
{
    const char *name = strsep(&word, "=");
    if (!word)
        return false;
    if (!strcmp(name, "source") || !strcmp(name, "options"))
        return file_read(word, 1 << 30, *name == 's' ? &plan->source : &plan->options);
    size_t *number = !strcmp(name, "buffer")  ? &plan->buffer_bytes
                     : !strcmp(name, "local") ? &plan->local_bytes
                                              : &plan->group_items;
    *number = strtoull(word, NULL, 10);
    return strcmp(word, "most") != 0 ||
           !clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof *number, number, NULL);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) ||
        !(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)) ||
        !(queue = clCreateCommandQueue(context, device, 0, NULL)))
        return STATUS_NO_CONTEXT;
    const struct plan sound = {.buffer_bytes = 4, .local_bytes = 4, .group_items = 1};
    struct plan plan = sound;
    for (int i = 1; i < argc; i++)
        if (!read_word(&plan, argv[i]))
            abort();
    int status = carry_out(&plan) ? STATUS_REFUSED : EXIT_SUCCESS;
    text_free(&plan.source);
    text_free(&plan.options);
    if (carry_out(&sound))
        status = STATUS_BROKEN;
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return status;
}
