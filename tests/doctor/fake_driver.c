/* Just enough of a driver for the loader and the doctor's probe, with a fault on demand. */
#include <stdio.h>
#include <string.h>

#include <CL/cl_icd.h>

#include "fake_helper.h"

/* The signatures are OpenCL's, and a fake has no use for most of each. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter)

static const cl_icd_dispatch dispatch;

/* With ICD2 it is a driver of cl_khr_icd 2.0, whose handles show only tags. */
#ifdef ICD2
static const cl_icd_dispatch tags = {.clGetPlatformIDs =
                                         (cl_api_clGetPlatformIDs)0x4F50454E434C3331,
                                     .clUnloadCompiler = (cl_int (*)(void))0x4F50454E434C3331};
static struct {
    const cl_icd_dispatch *table;
    void *loaders_data;
} object = {.table = &tags};
#else
static const cl_icd_dispatch *const object = &dispatch;
#endif

static cl_int answer(const char *string, size_t capacity, void *out, size_t *size_out)
{
    if (out)
        snprintf(out, capacity, "%s", string);
    if (size_out)
        *size_out = strlen(string) + 1;
    return CL_SUCCESS;
}

static cl_int list_one(const char *step, void **out, cl_uint *count, cl_int if_none)
{
    if (!helper_pass(step))
        return if_none;
    if (out)
        *out = (void *)&object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static void *create(const char *step, cl_int *status)
{
    *status = helper_pass(step) ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return (void *)&object;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *out, cl_uint *count)
{
    return list_one("list", (void **)out, count, CL_PLATFORM_NOT_FOUND_KHR);
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                          cl_device_id *out, cl_uint *count)
{
    return list_one("devices", (void **)out, count, CL_DEVICE_NOT_FOUND);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                void *out, size_t *size_out)
{
    return answer(helper_pass("extensions") ? "cl_khr_icd" : "", capacity, out, size_out);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void *out,
                              size_t *size_out)
{
    return name == CL_DEVICE_NAME ? answer("Fake", capacity, out, size_out) : CL_INVALID_VALUE;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    return create("context", status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **strings,
                                 const size_t *lengths, cl_int *status)
{
    return create("build", status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    return CL_SUCCESS;
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *out, size_t *size_out)
{
    return answer("", capacity, out, size_out);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    return create("kernel", status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    return create("run", status);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    return create("buffer", status);
}

static cl_int set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool is_blocking, size_t offset,
                          size_t size, void *out, cl_uint wait_count, const cl_event *waits,
                          cl_event *event)
{
    for (size_t i = 0; i < size / sizeof(cl_int); i++)
        ((cl_int *)out)[i] = 3 * (cl_int)i + helper_pass("check");
    return CL_SUCCESS;
}

// NOLINTEND(misc-unused-parameters, readability-non-const-parameter)

static const cl_icd_dispatch dispatch = {
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = get_device_info,
    .clCreateContext = create_context,
    .clCreateProgramWithSource = create_program,
    .clBuildProgram = build_program,
    .clGetProgramBuildInfo = get_build_info,
    .clCreateKernel = create_kernel,
    .clCreateCommandQueue = create_queue,
    .clCreateBuffer = create_buffer,
    .clSetKernelArg = set_arg,
    .clEnqueueNDRangeKernel = launch,
    .clEnqueueReadBuffer = read_buffer,
};

#ifdef ICD2
static void *find_function(cl_platform_id platform, const char *wanted)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
        #name, (void *)dispatch.name                                                               \
    }
    const struct {
        const char *name;
        void *function;
    } rows[] = {
        ROW(clGetPlatformInfo),
        ROW(clGetDeviceIDs),
        ROW(clGetDeviceInfo),
        ROW(clCreateContext),
        ROW(clCreateProgramWithSource),
        ROW(clBuildProgram),
        ROW(clGetProgramBuildInfo),
        ROW(clCreateKernel),
        ROW(clCreateCommandQueue),
        ROW(clCreateBuffer),
        ROW(clSetKernelArg),
        ROW(clEnqueueNDRangeKernel),
        ROW(clEnqueueReadBuffer),
    };
    for (size_t i = 0; platform && i < sizeof rows / sizeof *rows; i++)
        if (strcmp(rows[i].name, wanted) == 0)
            return rows[i].function;
    return NULL;
}

static cl_int set_loaders_data(cl_platform_id platform, void *data)
{
    object.loaders_data = data;
    return platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
#endif

void *clGetExtensionFunctionAddress(const char *func_name)
{
#ifdef ICD2
    if (strcmp(func_name, "clIcdGetFunctionAddressForPlatformKHR") == 0)
        return (void *)find_function;
    if (strcmp(func_name, "clIcdSetPlatformDispatchDataKHR") == 0)
        return (void *)set_loaders_data;
#endif
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)get_platform_info : NULL;
}
