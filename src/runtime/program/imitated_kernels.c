#include "runtime/program/imitated_kernels.h"

#include <inttypes.h>

#include "base/box.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"

/* How much a kernel takes of something that a query limits. */
struct demand {
    cl_device_info query;
    uint64_t amount;
    const char *what;
};

static uint64_t limit_of(cl_device_info query)
{
    return query == KEY_PRIVATE_MEM_SIZE ? imitation_get()->private_bytes
                                         : imitated_number(query, UINT64_MAX);
}

/* False, with the reason in `why`, if one of them is too much. */
static bool are_met(const struct kernel_info *kernel, const struct demand *demands, size_t count,
                    struct text *why)
{
    for (const struct demand *demand = demands; demand < demands + count; demand++)
        if (demand->amount && demand->amount > limit_of(demand->query)) {
            text_printf(why, "kernel '%s' has %" PRIu64 " %s, but the imitated %s allows %" PRIu64,
                        kernel->name, demand->amount, demand->what, imitation_get()->name,
                        limit_of(demand->query));
            return false;
        }
    return true;
}

static uint64_t count_args(const struct kernel_info *kernel, enum arg_class arg_class,
                           enum arg_access access)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < kernel->arg_count; i++)
        count += kernel->args[i].arg_class == arg_class &&
                 (access == ARG_ACCESS_NONE || kernel->args[i].access == access);
    return count;
}

/* What can be told before the launch, but for any local arguments. */
static bool fits_by_itself(const struct kernel_info *kernel, uint64_t local_bytes, struct text *why)
{
    uint64_t parameter_bytes = 0;
    for (const struct arg_info *arg = kernel->args; arg < kernel->args + kernel->arg_count; arg++)
        parameter_bytes += arg->arg_class == ARG_VALUE ? arg->size_bytes : sizeof(cl_mem);
    const struct demand demands[] = {
        {CL_DEVICE_LOCAL_MEM_SIZE, local_bytes, "bytes of local memory"},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, kernel->constant_bytes, "bytes of constant variables"},
        {CL_DEVICE_MAX_PARAMETER_SIZE, parameter_bytes, "bytes of arguments"},
    };
    return are_met(kernel, demands, COUNT(demands), why);
}

/* ---- Builds ---- */

enum build_status imitated_build(struct build_request request, struct program **out,
                                 struct text *log)
{
    const struct imitation *imitation = imitation_get();
    OWNED struct text dialect = {0};
    if (imitation && !request.is_spirv) {
        if (!imitation_write_dialect(imitation, request.options, &dialect, log))
            return BUILD_FAILED;
        request.dialect = dialect.bytes;
    }
    return dialect.is_broken ? BUILD_NO_MEMORY : program_build(&request, out, log);
}

/* NVIDIA's compiler refuses a kernel that cannot fit. OpenCL itself leaves that to the launch. */
static bool can_be_built(const struct imitation *imitation, const struct kernel_info *kernel,
                         struct text *why)
{
    const char *lack = NULL;
    if (kernel->uses_sub_groups && !imitation_offers(imitation, "__opencl_c_subgroups"))
        lack = "sub-groups";
    if (count_args(kernel, ARG_IMAGE, ARG_ACCESS_NONE) &&
        !imitation_offers(imitation, "__opencl_c_images"))
        lack = "images";
    if (lack)
        text_printf(why, "kernel '%s' uses %s, which the imitated %s does not offer", kernel->name,
                    lack, imitation->name);
    return !lack && (!imitation->is_nvidia || fits_by_itself(kernel, kernel->local_bytes, why));
}

bool imitated_check_program(const struct program *program, struct text *log)
{
    const struct imitation *imitation = imitation_get();
    bool is_possible = true;
    for (unsigned i = 0; imitation && i < program->kernel_count; i++) {
        OWNED struct text why = {0};
        if (can_be_built(imitation, &program->kernels[i], &why))
            continue;
        text_printf(log, "error: %s\n", text_string(&why));
        is_possible = false;
    }
    return is_possible;
}

/* ---- Launches ---- */

cl_int imitated_check_local_size(const struct launch_request *request)
{
    const struct imitation *imitation = imitation_get();
    if (!imitation)
        return CL_SUCCESS;
    const uint64_t *local = request->local_size, *global = request->global_size;
    uint64_t items = saturating_multiply(saturating_multiply(local[0], local[1]), local[2]);
    if (items > limit_of(CL_DEVICE_MAX_WORK_GROUP_SIZE))
        return refuse(CL_INVALID_WORK_GROUP_SIZE,
                      "a work-group has %" PRIu64
                      " work-items, but the imitated %s allows %" PRIu64,
                      items, imitation->name, limit_of(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    for (unsigned i = 0; i < 3; i++)
        if (local[i] > imitated_item_size(i))
            return refuse(CL_INVALID_WORK_ITEM_SIZE,
                          "the local size is %" PRIu64
                          " in dimension %u, but the imitated %s allows %" PRIu64,
                          local[i], i, imitation->name, imitated_item_size(i));
    for (unsigned i = 0; i < 3 && !limit_of(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT); i++)
        if (local[i] && global[i] % local[i])
            return refuse(CL_INVALID_WORK_GROUP_SIZE,
                          "local size %" PRIu64 " does not divide global size %" PRIu64
                          " in dimension %u, and the imitated %s has no non-uniform work-groups",
                          local[i], global[i], i, imitation->name);
    return CL_SUCCESS;
}

static uint64_t largest_constant_buffer(const struct launch_request *request)
{
    uint64_t most_bytes = 0;
    for (unsigned i = 0; i < request->kernel->arg_count; i++)
        if (request->kernel->args[i].arg_class == ARG_CONSTANT)
            most_bytes =
                MAX(most_bytes, request->args[i].memory.size_bytes - request->args[i].offset_bytes);
    return most_bytes;
}

cl_int imitated_check_resources(const struct launch_request *request, uint64_t local_bytes)
{
    if (!imitation_get())
        return CL_SUCCESS;
    const struct kernel_info *kernel = request->kernel;
    const struct demand demands[] = {
        {KEY_PRIVATE_MEM_SIZE, kernel->private_bytes, "bytes of private memory in a work-item"},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, largest_constant_buffer(request),
         "bytes in a constant argument"},
        {CL_DEVICE_MAX_CONSTANT_ARGS, count_args(kernel, ARG_CONSTANT, ARG_ACCESS_NONE),
         "constant arguments"},
        {CL_DEVICE_MAX_READ_IMAGE_ARGS, count_args(kernel, ARG_IMAGE, ARG_READ_ONLY),
         "read_only images"},
        {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, count_args(kernel, ARG_IMAGE, ARG_WRITE_ONLY),
         "write_only images"},
        {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, count_args(kernel, ARG_IMAGE, ARG_READ_WRITE),
         "read_write images"},
        {CL_DEVICE_MAX_SAMPLERS, count_args(kernel, ARG_SAMPLER, ARG_ACCESS_NONE), "samplers"},
    };
    OWNED struct text why = {0};
    if (fits_by_itself(kernel, local_bytes, &why) && are_met(kernel, demands, COUNT(demands), &why))
        return CL_SUCCESS;
    return refuse(CL_OUT_OF_RESOURCES, "%s", text_string(&why));
}
