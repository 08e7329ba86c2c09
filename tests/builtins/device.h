/* Builds and runs a kernel in one call. Anything that goes wrong fails the test. */
#ifndef BELAY_TESTS_BUILTINS_DEVICE_H
#define BELAY_TESTS_BUILTINS_DEVICE_H

#include "base/text.h"
#include "support/opencl.h"

/* A buffer that starts as a copy of `data` and is copied back, or else an image or a sampler. */
struct device_arg {
    void *data;
    size_t size_bytes;
    void *handle;
};
#define WHOLE(array) {.data = (array), .size_bytes = sizeof(array)}

/* Zeros mean one dimension fewer, and a group of the device's choice. */
struct device_range {
    size_t items[2], group[2];
};
#define ITEMS(count) ((struct device_range){.items = {(count)}})

/* These kernels are correct, so a finding about one ends the process. */
static inline int device_set_up(void **state)
{
    assert_int_equal(setenv("BELAY_ON_FAULT", "abort", 0), 0);
    return opencl_set_up(state);
}

/* The kernel is the one called "test". The source is OpenCL C 3.0, with half enabled. */
static inline void device_run(const char *source, struct device_range range,
                              const struct device_arg *args, size_t arg_count)
{
    char *whole = text_format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n%s", source);
    cl_kernel kernel = opencl_kernel(whole, "-cl-std=CL3.0", "test");
    free(whole);
    cl_mem buffers[8] = {0};
    assert_in_range(arg_count, 1, COUNT(buffers));
    for (cl_uint i = 0; i < arg_count; i++) {
        buffers[i] = args[i].data ? opencl_buffer(args[i].data, args[i].size_bytes) : NULL;
        opencl_set_mem(kernel, i, buffers[i] ? buffers[i] : args[i].handle);
    }
    assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, range.items[1] ? 2 : 1, NULL, range.items,
                                     range.group[0] ? range.group : NULL, 0, NULL, NULL));
    assert_cl(clFinish(cl.queue));
    for (size_t i = 0; i < arg_count; i++) {
        if (buffers[i]) {
            opencl_read(buffers[i], args[i].data, args[i].size_bytes);
            assert_cl(clReleaseMemObject(buffers[i]));
        }
    }
    assert_cl(clReleaseKernel(kernel));
}

#define DEVICE_RUN(source, range, ...)                                                             \
    device_run(source, range, (struct device_arg[]){__VA_ARGS__},                                  \
               COUNT(((struct device_arg[]){__VA_ARGS__})))

#endif
