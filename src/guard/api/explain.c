/* Belay's own runtime gives its reasons. For the common failures of other drivers, the functions
 * here work the reason out; each leaves `why` empty if it finds none. */
#include "guard/api/explain.h"

#include <stdio.h>
#include <string.h>

#include "guard/api/arguments.h"
#include "guard/draft.h"
#include "guard/errors.h"
#include "guard/objects/query.h"
#include "guard/objects/queue.h"
#include "guard/vendor/build.h"
#include "program/program.h"

enum { SHOWN_LOG_LINES = 8, LONGEST_LOG_LINE = 300 };

static void explain_unset_args(struct call *call, struct text *why)
{
    const struct guarded_kernel *kernel = call_object(call, PARAM_kernel);
    char name[LONGEST_ARG_NAME];
    for (unsigned i = 0; kernel && i < kernel->arg_count; i++)
        if (!kernel->args[i].is_set) {
            arguments_name(call, kernel, i, name, sizeof name);
            text_printf(why, "%s%s was never set", why->length ? "; " : "", name);
        }
    if (why->length)
        text_printf(why, " on kernel '%s'", kernel_name_of(kernel));
}

static void explain_arg_index(struct call *call, struct text *why)
{
    const struct guarded_kernel *kernel = call_object(call, PARAM_kernel);
    if (kernel && kernel->name)
        text_printf(why, "there is no argument %zu: kernel '%s' has %u, numbered from 0",
                    call_value(call, PARAM_arg_index), kernel->name, kernel->arg_count);
}

static void explain_arg_value(struct call *call, struct text *why)
{
    const struct guarded_kernel *kernel = call_object(call, PARAM_kernel);
    size_t index = call_value(call, PARAM_arg_index), given = call_value(call, PARAM_arg_size);
    const struct kernel_info *info =
        call_is(call, API_clSetKernelArg) && kernel && index < kernel->arg_count
            ? build_find_info(call, kernel)
            : NULL;
    if (!info)
        return;
    const struct arg_info *arg = &info->args[index];
    text_printf(why, "argument %zu, '%s', ", index, arg->name);
    if (arg->arg_class == ARG_LOCAL)
        text_puts(why, "is local memory: it takes a size above 0 and a NULL value");
    else
        text_printf(why, "has type %s and takes %zu bytes, but is given %zu%s", arg->type_name,
                    arg->arg_class == ARG_VALUE ? (size_t)arg->size_bytes : sizeof(cl_mem), given,
                    call_value(call, PARAM_arg_value) ? "" : " at NULL");
}

static void explain_local_size(struct call *call, struct text *why)
{
    const size_t *global = (const size_t *)call_value(call, PARAM_global_work_size);
    const size_t *local = (const size_t *)call_value(call, PARAM_local_work_size);
    size_t dimensions = call_value(call, PARAM_work_dim), total = 1, limit = SIZE_MAX,
           required[3] = {0};
    cl_kernel kernel = (cl_kernel)call_value(call, PARAM_kernel);
    if (!global || dimensions > 3 || !kernel)
        return;
    const cl_icd_dispatch *driver = call->route->driver;
    WITHOUT_LOCK(call) {
        cl_device_id device = QUERY(cl_device_id, NULL, driver->clGetCommandQueueInfo,
                                    (cl_command_queue)call->values[0], CL_QUEUE_DEVICE);
        driver->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                         &limit, NULL);
        driver->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                         sizeof required, required, NULL);
    }
    for (size_t i = 0; i < dimensions && !why->length; i++) {
        if (required[0] && (!local || local[i] != required[i]))
            text_printf(why, "the kernel requires a local size of (%zu,%zu,%zu)", required[0],
                        required[1], required[2]);
        else if (local && (!local[i] || global[i] % local[i]))
            text_printf(why, "local size %zu does not divide global size %zu in dimension %zu",
                        local[i], global[i], i);
        total = saturating_multiply(total, local ? local[i] : 1);
    }
    if (!why->length && total > limit)
        text_printf(why, "a work-group of %zu work-items is more than this kernel's limit of %zu",
                    total, limit);
}

static void explain_range(struct call *call, struct text *why)
{
    static const enum api_parameter_id operands[][2] = {{PARAM_buffer, PARAM_offset},
                                                        {PARAM_src_buffer, PARAM_src_offset},
                                                        {PARAM_dst_buffer, PARAM_dst_offset}};
    if (!call_has(call, PARAM_size))
        return;
    size_t size_bytes = call_value(call, PARAM_size);
    for (size_t i = 0; i < COUNT(operands) && !why->length; i++) {
        const struct guarded_mem *mem = call_object(call, operands[i][0]);
        size_t offset = call_value(call, operands[i][1]);
        if (mem && mem->size_bytes && saturating_add(offset, size_bytes) > mem->size_bytes)
            text_printf(why, "%zu bytes at offset %zu do not fit in '%s', which holds %zu",
                        size_bytes, offset, api_parameter_names[operands[i][0]], mem->size_bytes);
    }
    if (!why->length && !size_bytes)
        text_puts(why, "the size is 0");
}

static void explain_unmap(struct call *call, struct text *why)
{
    if (call_is(call, API_clEnqueueUnmapMemObject))
        text_printf(why, "%p is not a pointer at which this memory object is mapped",
                    (void *)call_value(call, PARAM_mapped_ptr));
}

static void explain_buffer_size(struct call *call, struct text *why)
{
    size_t size_bytes = call_value(call, PARAM_size);
    if (call_has(call, PARAM_size))
        text_printf(why, "a buffer cannot have %zu bytes%s", size_bytes,
                    size_bytes ? ": that is more than CL_DEVICE_MAX_MEM_ALLOC_SIZE" : "");
}

static void explain_kernel_name(struct call *call, struct text *why)
{
    if (!call_is(call, API_clCreateKernel))
        return;
    OWNED char *names = NULL;
    WITHOUT_LOCK(call)
        names = QUERY_STRING(call->route->driver->clGetProgramInfo, (cl_program)call->values[0],
                             CL_PROGRAM_KERNEL_NAMES);
    const char *wanted = (const char *)call_value(call, PARAM_kernel_name);
    if (names && wanted)
        text_printf(why, "the program has no kernel '%.200s'; it has '%.400s'", wanted, names);
}

static void quote_log(const char *log, struct text *why)
{
    const char *line = build_log_find_error(log);
    for (int shown = 0; *line && shown < SHOWN_LOG_LINES; shown++) {
        size_t length = strcspn(line, "\n");
        text_printf(why, "%s%.*s", shown ? "\n" : "", (int)MIN(length, LONGEST_LOG_LINE), line);
        line += length + (line[length] != '\0');
    }
}

static void explain_build(struct call *call, struct text *why)
{
    const cl_icd_dispatch *driver = call->route->driver;
    const struct record *program = call->created ? call->created : call_object(call, PARAM_program);
    if (!program)
        return;
    WITHOUT_LOCK(call) {
        OWNED cl_device_id *devices = (cl_device_id *)QUERY_STRING(
            driver->clGetProgramInfo, program->handle, CL_PROGRAM_DEVICES);
        for (size_t i = 0; devices && devices[i] && !why->length; i++) {
            OWNED char *log = QUERY_STRING(driver->clGetProgramBuildInfo, program->handle,
                                           devices[i], CL_PROGRAM_BUILD_LOG);
            if (log)
                quote_log(log, why);
        }
    }
}

static void explain_short_answer(struct call *call, struct text *why)
{
    if (call->answer_bytes)
        text_printf(why, "the answer has %zu bytes, but param_value_size is %zu",
                    call->answer_bytes, call_value(call, PARAM_param_value_size));
}

static const struct {
    cl_int code;
    bool is_better_than_drivers;
    void (*explain)(struct call *call, struct text *why);
} explainers[] = {
    {CL_INVALID_KERNEL_ARGS, true, explain_unset_args},
    {CL_INVALID_ARG_INDEX, false, explain_arg_index},
    {CL_INVALID_ARG_SIZE, false, explain_arg_value},
    {CL_INVALID_ARG_VALUE, false, explain_arg_value},
    {CL_INVALID_WORK_GROUP_SIZE, false, explain_local_size},
    {CL_INVALID_WORK_ITEM_SIZE, false, explain_local_size},
    {CL_INVALID_VALUE, false, explain_range},
    {CL_INVALID_VALUE, false, explain_unmap},
    {CL_INVALID_VALUE, false, explain_short_answer},
    {CL_INVALID_BUFFER_SIZE, false, explain_buffer_size},
    {CL_INVALID_KERNEL_NAME, false, explain_kernel_name},
    {CL_BUILD_PROGRAM_FAILURE, true, explain_build},
    {CL_COMPILE_PROGRAM_FAILURE, true, explain_build},
    {CL_LINK_PROGRAM_FAILURE, true, explain_build},
};

static bool lacks_profiling(const struct call *call)
{
    const struct guarded_event *event = call_object(call, PARAM_event);
    return event && event->command && event->command->queue &&
           !event->command->queue->has_profiling;
}

/* Asking is the only way to learn what a driver has, or whether a stored binary still fits it. */
static bool is_probe(const struct call *call)
{
    static const cl_int answers[] = {CL_DEVICE_NOT_FOUND, CL_INVALID_DEVICE_TYPE,
                                     CL_INVALID_PLATFORM, CL_INVALID_BINARY};
    for (size_t i = 0; i < COUNT(answers); i++)
        if (call->status == answers[i])
            return true;
    if (call->status == CL_PROFILING_INFO_NOT_AVAILABLE)
        return !lacks_profiling(call);
    if (call_has(call, PARAM_param_value_size_ret))
        return !call->answer_bytes &&
               (call->status == CL_INVALID_VALUE || call->status == CL_INVALID_OPERATION ||
                call->status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    /* A failure that Belay made has been reported already, or was the program's own choice. */
    return (!call->route->is_vendor || call->reason) &&
           (call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
            (call->status == CL_OUT_OF_RESOURCES && call->has_waited));
}

/* These need not mean that the program is wrong, and many fall back. PyOpenCL tries each attribute
 * that a program object lacks as a kernel's name. */
static bool is_often_expected(cl_int status)
{
    return status == CL_INVALID_KERNEL_NAME || status == CL_PLATFORM_NOT_FOUND_KHR ||
           status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_IMAGE_FORMAT_NOT_SUPPORTED ||
           status == CL_DEVICE_NOT_AVAILABLE || status == CL_PROFILING_INFO_NOT_AVAILABLE ||
           status == CL_INVALID_QUEUE_PROPERTIES ||
           status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

void explain_failure(struct call *call)
{
    if (is_probe(call))
        return;
    const struct error_code *error = error_code_find(call->status);
    /* The guard's own questions may overwrite the driver's reason. */
    OWNED struct text reason = {0}, why = {0};
    text_puts(&reason, call->reason ? call->reason : error ? error->meaning : "");
    for (size_t i = 0; i < COUNT(explainers) && !why.length && !call->is_untracked; i++)
        if (explainers[i].code == call->status &&
            (!call->reason || explainers[i].is_better_than_drivers))
            explainers[i].explain(call, &why);
    char number[32];
    snprintf(number, sizeof number, "error %d", call->status);
    struct draft *draft = draft_open(
        KIND_API_ERROR, is_often_expected(call->status) ? SEVERITY_WARNING : SEVERITY_ERROR,
        callsite_current(), "%s%s failed with %s", call->is_syncing ? "the command of " : "",
        call->api->name, error ? error->name : number);
    if (why.length || reason.length)
        draft_add(draft, "%s", text_string(why.length ? &why : &reason));
    if (call->status == CL_OUT_OF_RESOURCES && call->route->is_vendor && !guard.settings->sync)
        draft_hint(draft, "--sync finds the command that an error like this comes from");
}
