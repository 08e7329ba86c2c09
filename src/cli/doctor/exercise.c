/* What a probe's child does: load, list, make a context, build, run and check the result. */
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdio.h>

#include <CL/cl_icd.h>

#include "base/icd2.h"
#include "cli/doctor/probe.h"

enum { ITEM_COUNT = 64, MOST_PLATFORMS = 32 };

static const char source[] = "__kernel void probe(__global int *a)"
                             "{ a[get_global_id(0)] = 3 * (int)get_global_id(0) + 1; }";

/* One device's trial. Its objects are left to the end of the process, as many programs leave them.
 */
struct trial {
    struct probe *probe;
    const cl_icd_dispatch *api;
    cl_device_id device;
    cl_context context;
    cl_kernel kernel;
};

static PRINTF_LIKE(2, 3) bool fail(struct probe *probe, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(probe->error, sizeof probe->error, format, args);
    va_end(args);
    return false;
}

static bool is_success(struct probe *probe, cl_int status, const char *call)
{
    return status == CL_SUCCESS || fail(probe, "%s gave error %d", call, status);
}

static bool build(struct trial *trial)
{
    const cl_icd_dispatch *api = trial->api;
    cl_int status = CL_SUCCESS;
    cl_program program =
        api->clCreateProgramWithSource(trial->context, 1, &(const char *){source}, NULL, &status);
    if (!is_success(trial->probe, status, "clCreateProgramWithSource"))
        return false;
    status = api->clBuildProgram(program, 1, &trial->device, "", NULL, NULL);
    if (status != CL_SUCCESS) {
        static char log[1 << 16];
        api->clGetProgramBuildInfo(program, trial->device, CL_PROGRAM_BUILD_LOG, sizeof log - 1,
                                   log, NULL);
        return fail(trial->probe, "clBuildProgram gave error %d: %.500s", status, log);
    }
    trial->kernel = api->clCreateKernel(program, "probe", &status);
    return is_success(trial->probe, status, "clCreateKernel");
}

static bool run(struct trial *trial, cl_int results[ITEM_COUNT])
{
    const cl_icd_dispatch *api = trial->api;
    struct probe *probe = trial->probe;
    size_t size_bytes = ITEM_COUNT * sizeof *results;
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = api->clCreateCommandQueue(trial->context, trial->device, 0, &status);
    if (!is_success(probe, status, "clCreateCommandQueue"))
        return false;
    cl_mem buffer = api->clCreateBuffer(trial->context, 0, size_bytes, NULL, &status);
    return is_success(probe, status, "clCreateBuffer") &&
           is_success(probe, api->clSetKernelArg(trial->kernel, 0, sizeof(cl_mem), &buffer),
                      "clSetKernelArg") &&
           is_success(probe,
                      api->clEnqueueNDRangeKernel(queue, trial->kernel, 1, NULL,
                                                  &(size_t){ITEM_COUNT}, NULL, 0, NULL, NULL),
                      "clEnqueueNDRangeKernel") &&
           is_success(probe,
                      api->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size_bytes, results, 0,
                                               NULL, NULL),
                      "clEnqueueReadBuffer");
}

static bool compute(struct trial *trial)
{
    probe_begin_step(trial->probe, STEP_BUILD);
    if (!build(trial))
        return false;
    probe_begin_step(trial->probe, STEP_RUN);
    cl_int results[ITEM_COUNT] = {0};
    if (!run(trial, results))
        return false;
    probe_begin_step(trial->probe, STEP_CHECK);
    for (int i = 0; i < ITEM_COUNT; i++)
        if (results[i] != 3 * i + 1)
            return fail(trial->probe, "work-item %d wrote %d, not %d", i, results[i], 3 * i + 1);
    return true;
}

static bool try_device(struct trial *trial, cl_platform_id platform)
{
    struct probe *probe = trial->probe;
    probe_begin_step(probe, STEP_CONTEXT);
    cl_bool has_compiler = CL_TRUE;
    trial->api->clGetDeviceInfo(trial->device, CL_DEVICE_NAME, PROBE_NAME_BYTES - 1, probe->device,
                                NULL);
    trial->api->clGetDeviceInfo(trial->device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler,
                                &has_compiler, NULL);
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int status = CL_SUCCESS;
    trial->context =
        trial->api->clCreateContext(properties, 1, &trial->device, NULL, NULL, &status);
    if (!is_success(probe, status, "clCreateContext") || (has_compiler && !compute(trial)))
        return false;
    if (probe->device_count < PROBE_MOST_DEVICES)
        snprintf(probe->devices[probe->device_count++], PROBE_NAME_BYTES, "%s", probe->device);
    *probe->device = '\0';
    return true;
}

static void *find_extension(void *library, const char *name)
{
    cl_api_clGetExtensionFunctionAddress find =
        (cl_api_clGetExtensionFunctionAddress)dlsym(library, "clGetExtensionFunctionAddress");
    return find ? find(name) : NULL;
}

typedef void *(*function_finder)(cl_platform_id platform, const char *name);
typedef cl_int (*data_setter)(cl_platform_id platform, void *data);

/* With the functions that a trial calls. `find` is NULL for those that a loader exports. */
static bool fill_table(struct probe *probe, cl_icd_dispatch *table, void *library,
                       function_finder find, cl_platform_id platform)
{
#define CALL(name)                                                                                 \
    {                                                                                              \
        #name, offsetof(cl_icd_dispatch, name)                                                     \
    }
    static const struct {
        const char *name;
        size_t slot;
    } calls[] = {
        CALL(clGetDeviceIDs),         CALL(clGetDeviceInfo),
        CALL(clCreateContext),        CALL(clCreateProgramWithSource),
        CALL(clBuildProgram),         CALL(clGetProgramBuildInfo),
        CALL(clCreateKernel),         CALL(clCreateCommandQueue),
        CALL(clCreateBuffer),         CALL(clSetKernelArg),
        CALL(clEnqueueNDRangeKernel), CALL(clEnqueueReadBuffer),
    };
    for (size_t i = 0; i < COUNT(calls); i++) {
        void *function = find ? find(platform, calls[i].name) : dlsym(library, calls[i].name);
        if (!function)
            return fail(probe, "it has no %s", calls[i].name);
        memcpy((char *)table + calls[i].slot, (void *)&function, sizeof function);
    }
    return true;
}

/* NULL on failure. A driver of cl_khr_icd 2.0 is treated as a loader would treat it. */
static const cl_icd_dispatch *find_api(struct probe *probe, void *library, enum probe_depth depth,
                                       cl_platform_id platform, cl_icd_dispatch *room)
{
    if (depth == PROBE_LOADER)
        return fill_table(probe, room, library, NULL, platform) ? room : NULL;
    const cl_icd_dispatch *own = *(const cl_icd_dispatch *const *)platform;
    if (!icd2_is_tagged(own))
        return own;
    function_finder find =
        (function_finder)find_extension(library, "clIcdGetFunctionAddressForPlatformKHR");
    data_setter set = (data_setter)find_extension(library, "clIcdSetPlatformDispatchDataKHR");
    if (!find || !set) {
        fail(probe, "it has the tag of cl_khr_icd 2.0, but not both of its functions");
        return NULL;
    }
    return fill_table(probe, room, library, find, platform) &&
                   is_success(probe, set(platform, room), "clIcdSetPlatformDispatchDataKHR")
               ? room
               : NULL;
}

static bool try_platform(struct probe *probe, const cl_icd_dispatch *api, cl_platform_id platform,
                         enum probe_depth depth)
{
    cl_device_id devices[PROBE_MOST_DEVICES];
    cl_uint count = 0;
    cl_int status =
        api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, PROBE_MOST_DEVICES, devices, &count);
    if (status == CL_DEVICE_NOT_FOUND)
        return true;
    bool is_ok = is_success(probe, status, "clGetDeviceIDs");
    for (cl_uint i = 0; is_ok && i < MIN(count, PROBE_MOST_DEVICES); i++)
        if (depth == PROBE_DESCRIBE)
            describe_device(probe, api->clGetDeviceInfo, devices[i]);
        else
            is_ok = try_device(&(struct trial){probe, api, .device = devices[i]}, platform);
    return is_ok;
}

static cl_api_clGetPlatformIDs find_platform_lister(void *library, enum probe_depth depth)
{
    if (depth == PROBE_LOADER)
        return (cl_api_clGetPlatformIDs)dlsym(library, "clGetPlatformIDs");
    return (cl_api_clGetPlatformIDs)find_extension(library, "clIcdGetPlatformIDsKHR");
}

void exercise(const struct probe_request *request, struct probe *probe)
{
    probe_begin_step(probe, STEP_LOAD);
    if (request->preload)
        dlopen(request->preload, RTLD_LAZY | RTLD_GLOBAL);
    /* The flags are ocl-icd's. */
    void *library = dlopen(request->library, RTLD_LAZY | RTLD_LOCAL);
    struct link_map *map;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, (void *)&map)) {
        fail(probe, "%s", dlerror());
        return;
    }
    snprintf(probe->path, sizeof probe->path, "%s", map->l_name);
    if (request->depth == PROBE_LOAD_ONLY)
        return;
    probe_begin_step(probe, STEP_LIST);
    cl_api_clGetPlatformIDs list = find_platform_lister(library, request->depth);
    if (!list) {
        fail(probe,
             "it has no clIcdGetPlatformIDsKHR, so it is not a driver that a loader can use");
        return;
    }
    cl_platform_id platforms[MOST_PLATFORMS] = {0};
    cl_int status = list(0, NULL, &probe->platform_count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && !probe->platform_count)) {
        probe->platform_count = 0;
        return;
    }
    cl_uint count = MIN(probe->platform_count, MOST_PLATFORMS);
    bool is_ok =
        is_success(probe, status ? status : list(count, platforms, NULL), "clGetPlatformIDs");
    for (cl_uint i = 0; is_ok && i < count && platforms[i]; i++) {
        static cl_icd_dispatch tables[MOST_PLATFORMS];
        probe_begin_step(probe, STEP_LIST);
        const cl_icd_dispatch *api =
            find_api(probe, library, request->depth, platforms[i], &tables[i]);
        is_ok = api && try_platform(probe, api, platforms[i], request->depth);
    }
}
