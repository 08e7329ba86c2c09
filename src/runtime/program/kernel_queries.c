/* The four clGetKernel...Info calls. */
#include <string.h>

#include "program/limits.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/program/kernel.h"

/* ---- The kernel ---- */

static cl_int reply_name(const void *kernel, struct reply reply)
{
    return reply_string(reply, ((const struct kernel *)kernel)->info->name);
}

static cl_int reply_arg_count(const void *kernel, struct reply reply)
{
    return reply_uint(reply, ((const struct kernel *)kernel)->info->arg_count);
}

static cl_int reply_attributes(const void *subject, struct reply reply)
{
    const struct kernel *kernel = subject;
    return reply_string(reply, kernel->program->origin == FROM_IL ? "" : kernel->info->attributes);
}

static const struct info_row kernel_info[] = {
    {CL_KERNEL_FUNCTION_NAME, .compute = reply_name},
    {CL_KERNEL_NUM_ARGS, .compute = reply_arg_count},
    {CL_KERNEL_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_KERNEL_CONTEXT, HANDLE(struct kernel, context)},
    {CL_KERNEL_PROGRAM, HANDLE(struct kernel, program)},
    {CL_KERNEL_ATTRIBUTES, .compute = reply_attributes},
};

cl_int api_get_kernel_info(struct kernel *kernel, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("kernel", kernel_info), kernel, name, reply);
}

/* ---- Its arguments ---- */

static const cl_kernel_arg_address_qualifier spaces[] = {
    [ARG_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,     [ARG_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
    [ARG_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT, [ARG_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
    [ARG_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,      [ARG_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
};

static const cl_kernel_arg_access_qualifier accesses[] = {
    [ARG_ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
    [ARG_READ_ONLY] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
    [ARG_WRITE_ONLY] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
    [ARG_READ_WRITE] = CL_KERNEL_ARG_ACCESS_READ_WRITE,
};

struct argument_facts {
    struct arg_info info;
    cl_uint space, access;
    cl_kernel_arg_type_qualifier qualifiers;
};

static const struct info_row argument_info[] = {
    {CL_KERNEL_ARG_ADDRESS_QUALIFIER, FIELD(struct argument_facts, space)},
    {CL_KERNEL_ARG_ACCESS_QUALIFIER, FIELD(struct argument_facts, access)},
    {CL_KERNEL_ARG_TYPE_NAME, STRING_FIELD(struct argument_facts, info.type_name)},
    {CL_KERNEL_ARG_TYPE_QUALIFIER, FIELD(struct argument_facts, qualifiers)},
    {CL_KERNEL_ARG_NAME, STRING_FIELD(struct argument_facts, info.name)},
};

cl_int api_get_kernel_arg_info(struct kernel *kernel, cl_uint index, cl_kernel_arg_info name,
                               struct reply reply)
{
    cl_int err = kernel_check_arg_index(kernel, index);
    if (err)
        return err;
    if (!kernel_any_version(kernel)->code->has_arg_info)
        return refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                      "the program was not built from source with -cl-kernel-arg-info");
    const struct arg_info *arg = &kernel->info->args[index];
    struct argument_facts facts = {*arg, spaces[arg->arg_class], accesses[arg->access],
                                   (arg->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0U) |
                                       (arg->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0U) |
                                       (arg->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0U)};
    return info_answer(INFO_TABLE("kernel argument", argument_info), &facts, name, reply);
}

/* ---- Its work-groups ---- */

static cl_int find_on_device(const struct kernel *kernel, cl_device_id handle,
                             const struct kernel_info **out)
{
    const struct program_object *program = kernel->program;
    if (!handle && program->device_count > 1)
        return refuse(CL_INVALID_DEVICE, "the device is NULL, but the kernel has several");
    SCOPED struct device *device =
        handle ? device_acquire(handle) : object_hold(program->devices[0]);
    if (!device)
        return CL_INVALID_DEVICE;
    const struct kernel_on_device *version = kernel_find_version(kernel, device);
    if (!version)
        return refuse(CL_INVALID_DEVICE, "the kernel's program was not built for that device");
    *out = version->info;
    return CL_SUCCESS;
}

static size_t max_group_items(const struct kernel_info *info)
{
    const uint64_t *required = info->required_local_size;
    size_t limit = imitated_number(CL_DEVICE_MAX_WORK_GROUP_SIZE, LIMIT_WORK_GROUP_ITEMS);
    return required[0] ? MIN(required[0] * required[1] * required[2], limit) : limit;
}

struct group_facts {
    struct kernel_info info;
    size_t max_items, multiple;
    cl_ulong local_bytes;
};

static const struct info_row group_info[] = {
    {CL_KERNEL_WORK_GROUP_SIZE, FIELD(struct group_facts, max_items)},
    {CL_KERNEL_COMPILE_WORK_GROUP_SIZE, FIELD(struct group_facts, info.required_local_size)},
    {CL_KERNEL_LOCAL_MEM_SIZE, FIELD(struct group_facts, local_bytes)},
    {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, FIELD(struct group_facts, multiple)},
    {CL_KERNEL_PRIVATE_MEM_SIZE, FIELD(struct group_facts, info.private_bytes)},
    {CL_KERNEL_GLOBAL_WORK_SIZE,
     REFUSAL(CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is only for built-in kernels")},
};

cl_int api_get_kernel_work_group_info(struct kernel *kernel, cl_device_id device,
                                      cl_kernel_work_group_info name, struct reply reply)
{
    const struct kernel_info *info = NULL;
    cl_int err = find_on_device(kernel, device, &info);
    if (err)
        return err;
    size_t multiple =
        imitated_number(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, PREFERRED_GROUP_MULTIPLE);
    object_lock(kernel);
    struct group_facts facts = {*info, max_group_items(info), multiple,
                                kernel_local_bytes(kernel, info)};
    object_unlock(kernel);
    return info_answer(INFO_TABLE("work-group", group_info), &facts, name, reply);
}

/* ---- Its sub-groups ---- */

struct sub_group_question {
    const struct kernel_info *info;
    size_t width;
    const void *input;
    size_t input_bytes;
};

static cl_int read_local_size(const struct sub_group_question *question, size_t size[3])
{
    size_t bytes = question->input_bytes;
    if (!question->input || !bytes || bytes > 3 * sizeof *size || bytes % sizeof *size)
        return refuse(CL_INVALID_VALUE, "input_value is not a local size of 1 to 3 dimensions");
    memcpy(size, question->input, bytes);
    return CL_SUCCESS;
}

static size_t count_sub_groups(const struct sub_group_question *question, const size_t size[3])
{
    return DIVIDE_UP(size[0] * size[1] * size[2], question->width);
}

static cl_int reply_sub_group_size(const void *subject, struct reply reply)
{
    const struct sub_group_question *question = subject;
    size_t size[] = {1, 1, 1};
    cl_int err = read_local_size(question, size);
    return err ? err : reply_ulong(reply, MIN(question->width, size[0] * size[1] * size[2]));
}

static cl_int reply_sub_group_count(const void *question, struct reply reply)
{
    size_t size[] = {1, 1, 1};
    cl_int err = read_local_size(question, size);
    return err ? err : reply_ulong(reply, count_sub_groups(question, size));
}

/* All zeros if no work-group of so many dimensions has that many whole sub-groups. */
static cl_int reply_size_for_count(const void *subject, struct reply reply)
{
    const struct sub_group_question *question = subject;
    size_t count = 0, dimensions = reply.out ? MIN(reply.capacity / sizeof(size_t), 3) : 3;
    if (!question->input || question->input_bytes != sizeof count)
        return refuse(CL_INVALID_VALUE, "input_value is not a number of sub-groups");
    memcpy(&count, question->input, sizeof count);
    size_t size[] = {count * question->width, 1, 1};
    bool fits = count && count <= max_group_items(question->info) / question->width;
    if (question->info->required_local_size[0]) {
        memcpy(size, question->info->required_local_size, sizeof size);
        fits = count == count_sub_groups(question, size) && (dimensions > 1 || size[1] == 1) &&
               (dimensions > 2 || size[2] == 1);
    }
    if (!fits)
        memset(size, 0, sizeof size);
    return reply_bytes(reply, size, MAX(dimensions, 1) * sizeof *size);
}

static cl_int reply_max_sub_groups(const void *subject, struct reply reply)
{
    const struct sub_group_question *question = subject;
    const uint64_t *required = question->info->required_local_size;
    return reply_ulong(reply, required[0]
                                  ? count_sub_groups(question, required)
                                  : DIVIDE_UP(max_group_items(question->info), question->width));
}

static const struct info_row sub_group_info[] = {
    {CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, .compute = reply_sub_group_size},
    {CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, .compute = reply_sub_group_count},
    {CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, .compute = reply_size_for_count},
    {CL_KERNEL_MAX_NUM_SUB_GROUPS, .compute = reply_max_sub_groups},
    {CL_KERNEL_COMPILE_NUM_SUB_GROUPS, CONSTANT(size_t, 0)},
};

cl_int api_get_kernel_sub_group_info(struct kernel *kernel, cl_device_id device,
                                     cl_kernel_sub_group_info name, size_t input_bytes,
                                     const void *input, struct reply reply)
{
    const struct kernel_info *info = NULL;
    cl_int err = find_on_device(kernel, device, &info);
    if (!err)
        err = imitated_check_offer("__opencl_c_subgroups", CL_INVALID_OPERATION, "sub-groups");
    if (err)
        return err;
    struct sub_group_question question = {info, launch_sub_group_width(info), input, input_bytes};
    return info_answer(INFO_TABLE("sub-group", sub_group_info), &question, name, reply);
}
