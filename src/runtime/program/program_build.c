/* clBuildProgram, clCompileProgram and clLinkProgram. They do their work before they return, with
 * or without a callback. Each device gets code of its own, and so its own program-scope variables;
 * the cache makes every build after the first a quick one. */
#include <string.h>

#include "cpu/executable.h"
#include "program/options.h"
#include "runtime/core/api.h"
#include "runtime/program/imitated_kernels.h"
#include "runtime/program/program_object.h"

struct task {
    struct program_object *program;
    const char *options;
    cl_int failure, bad_options; /* this call's error codes */
    /* Makes the program for the device with that index. */
    enum build_status (*make)(const struct task *task, cl_uint index, struct program **out,
                              struct text *log);
    struct build_request request;
    struct program_object *const *inputs;
    cl_uint input_count;
};

/* ---- One device ---- */

static enum build_status compile_text(const struct task *task, cl_uint index, struct program **out,
                                      struct text *log)
{
    (void)index;
    return imitated_build(task->request, out, log);
}

static enum build_status finish_binary(const struct task *task, cl_uint index, struct program **out,
                                       struct text *log)
{
    if (task->options && options_check(task->options, STEP_COMPILE, log) == BUILD_BAD_OPTIONS)
        return BUILD_BAD_OPTIONS;
    SCOPED struct code *code = program_object_hold_code(task->program, index);
    const struct program *loaded = code->program;
    if (loaded->type != PROGRAM_EXECUTABLE)
        return program_link(&loaded, 1, NULL, out, log);
    enum build_status status = program_from_binary(loaded->binary, loaded->binary_bytes, out, log);
    if (status == BUILD_OK) {
        text_append(&(*out)->sources, loaded->sources.bytes, loaded->sources.length);
        text_append(&(*out)->recipe, loaded->recipe.bytes, loaded->recipe.length);
    }
    return status;
}

/* An input's object or library for `device`, which the caller drops, or NULL. */
static struct code *hold_linkable(struct program_object *input, const struct device *device)
{
    for (cl_uint i = 0; i < input->device_count; i++) {
        SCOPED struct code *code =
            input->devices[i] == device ? program_object_hold_code(input, i) : NULL;
        if (code && !code->executable)
            return object_hold(code);
    }
    return NULL;
}

static enum build_status link_inputs(const struct task *task, cl_uint index, struct program **out,
                                     struct text *log)
{
    OWNED struct code **codes =
        (struct code **)alloc_array(task->input_count, sizeof(struct code *));
    OWNED const struct program **programs =
        (const struct program **)alloc_array(task->input_count, sizeof(struct program *));
    enum build_status status = codes && programs ? BUILD_OK : BUILD_NO_MEMORY;
    for (cl_uint i = 0; status == BUILD_OK && i < task->input_count; i++) {
        codes[i] = hold_linkable(task->inputs[i], task->program->devices[index]);
        if (codes[i]) {
            programs[i] = codes[i]->program;
        } else {
            text_printf(log, "error: input program %u was rebuilt during the link\n", i);
            status = BUILD_FAILED;
        }
    }
    if (status == BUILD_OK)
        status = program_link(programs, task->input_count, task->options, out, log);
    for (cl_uint i = 0; codes && i < task->input_count; i++)
        object_drop(codes[i]);
    return status;
}

static cl_int refuse_build(const struct task *task, enum build_status status, const char *log)
{
    if (status == BUILD_NO_MEMORY)
        return refuse_no_memory();
    const char *line = build_log_find_error(log);
    cl_int code = status == BUILD_BAD_OPTIONS ? task->bad_options : task->failure;
    return refuse(code, "%.*s", (int)strcspn(line, "\n"), line);
}

static void set_status(struct program_object *program, cl_uint index, cl_build_status status)
{
    object_lock(program);
    program->builds[index].status = status;
    object_unlock(program);
}

static void replace_build(struct program_object *program, cl_uint index, struct device_build build)
{
    object_lock(program);
    struct device_build old = program->builds[index];
    /* A program made from a binary keeps it after a failed build, having nothing else from which to
     * be built again. */
    if (!build.code && program->origin == FROM_BINARIES)
        build.code = object_hold(old.code);
    program->builds[index] = build;
    object_unlock(program);
    free(old.options);
    free(old.log);
    object_drop(old.code);
}

/* The spec gives no information on arguments for source that was built without
 * -cl-kernel-arg-info. But programs written for PoCL count on it when they pass no options at all.
 */
static bool may_give_arg_info(const struct task *task)
{
    return task->program->origin != FROM_SOURCE || !task->options ||
           strstr(task->options, "-cl-kernel-arg-info");
}

static cl_int run_for_device(const struct task *task, cl_uint index)
{
    set_status(task->program, index, CL_BUILD_IN_PROGRESS);
    struct device_build build = {.options = alloc_string(task->options ? task->options : "")};
    struct program *made = NULL;
    struct text log = {0};
    enum build_status status =
        build.options ? task->make(task, index, &made, &log) : BUILD_NO_MEMORY;
    if (status == BUILD_OK &&
        !(imitated_check_program(made, &log) && executable_is_possible(made, &log))) {
        program_destroy(made);
        status = BUILD_FAILED;
    }
    if (status == BUILD_OK) {
        build.code = code_create(made);
        status = build.code ? BUILD_OK : BUILD_NO_MEMORY;
    }
    if (build.code)
        build.code->has_arg_info = made->has_arg_info && may_give_arg_info(task);
    cl_int err = status == BUILD_OK ? CL_SUCCESS : refuse_build(task, status, text_string(&log));
    build.status = err ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    build.log = text_take(&log);
    replace_build(task->program, index, build);
    return err;
}

/* ---- Building and compiling ---- */

/* The arguments that the three calls have in common. */
struct build_call {
    cl_uint device_count;
    const cl_device_id *devices;
    program_callback callback;
    void *user_data;
};

static cl_int check_call(const struct program_object *program, struct build_call call)
{
    if (!call.callback && call.user_data)
        return refuse(CL_INVALID_VALUE, "user_data is given without a callback");
    cl_int err = check_device_list(call.device_count, call.devices);
    for (cl_uint i = 0, index = 0; !err && i < call.device_count; i++)
        err = devices_find(program->devices, program->device_count, call.devices[i], "program",
                           &index);
    return err;
}

/* A build for a device is also one for its sub-devices. */
static bool is_listed(struct build_call call, const struct device *device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < call.device_count; i++)
            if (call.devices[i] == object_handle(device))
                return true;
    return !call.device_count;
}

/* Marks the program as being built, and copies what may change meanwhile. */
static cl_int begin(struct program_object *program, struct build_request *request)
{
    cl_int err = CL_SUCCESS;
    object_lock(program);
    if (program->is_building)
        err = refuse(CL_INVALID_OPERATION, "an earlier build of the program has not ended");
    else if (program->kernel_count)
        err = refuse(CL_INVALID_OPERATION, "the program still has %zu kernel objects",
                     program->kernel_count);
    request->constant_count = program->constants.count;
    if (!err && request->constant_count) {
        request->constants = alloc_copy(program->constants.items,
                                        request->constant_count * sizeof *request->constants);
        err = request->constants ? CL_SUCCESS : refuse_no_memory();
    }
    program->is_building |= !err;
    object_unlock(program);
    return err;
}

static cl_int build(struct task *task, struct build_call call)
{
    struct program_object *program = task->program;
    task->request.source =
        (struct source_file){NULL, text_string(&program->text), program->text.length};
    task->request.is_spirv = program->origin == FROM_IL;
    task->request.options = task->options;
    cl_int err = begin(program, &task->request);
    if (err)
        return err;
    for (cl_uint i = 0; i < program->device_count; i++) {
        cl_int result = is_listed(call, program->devices[i]) ? run_for_device(task, i) : CL_SUCCESS;
        err = result ? result : err;
    }
    free((void *)task->request.constants);
    object_lock(program);
    program->is_building = false;
    object_unlock(program);
    if (call.callback)
        call.callback(object_handle(program), call.user_data);
    return err;
}

cl_int api_build_program(struct program_object *program, cl_uint device_count,
                         const cl_device_id *devices, const char *options,
                         program_callback callback, void *user_data)
{
    struct build_call call = {device_count, devices, callback, user_data};
    cl_int err = check_call(program, call);
    if (err)
        return err;
    if (program->origin == FROM_LINK)
        return refuse(CL_INVALID_OPERATION, "a program that clLinkProgram made cannot be built");
    struct task task = {.program = program,
                        .options = options,
                        .failure = CL_BUILD_PROGRAM_FAILURE,
                        .bad_options = CL_INVALID_BUILD_OPTIONS,
                        .make = program->origin == FROM_BINARIES ? finish_binary : compile_text,
                        .request = {.type = PROGRAM_EXECUTABLE}};
    return build(&task, call);
}

/* Other programs that a call names. */
struct program_list {
    struct program_object **items;
    cl_uint count;
};

static void drop_programs(struct program_list *list)
{
    for (cl_uint i = 0; i < list->count; i++)
        object_drop(list->items[i]);
    free((void *)list->items);
}

static cl_int hold_programs(struct program_list *list, const struct context *context, cl_uint count,
                            const cl_program *handles)
{
    list->items = (struct program_object **)alloc_array(count, sizeof(struct program_object *));
    if (!list->items)
        return refuse_no_memory();
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; !err && i < count; i++) {
        struct program_object *item = program_object_acquire(handles[i]);
        if (!item)
            return CL_INVALID_PROGRAM;
        list->items[list->count++] = item;
        err = context_check_same(context, item->context, "header or input program");
    }
    return err;
}

static cl_int compile(struct task *task, struct build_call call, const struct program_list *headers,
                      const char **names)
{
    OWNED struct source_file *files = alloc_array(headers->count, sizeof *files);
    if (!files)
        return refuse_no_memory();
    for (cl_uint i = 0; i < headers->count; i++) {
        const struct program_object *header = headers->items[i];
        files[i] = (struct source_file){names[i], text_string(&header->text), header->text.length};
        if (!names[i])
            return refuse(CL_INVALID_VALUE, "the name of header %u is NULL", i);
        if (header->origin != FROM_SOURCE)
            return refuse(CL_INVALID_OPERATION, "header %u is not a program made from source", i);
    }
    task->request.headers = files;
    task->request.header_count = headers->count;
    return build(task, call);
}

cl_int api_compile_program(struct program_object *program, cl_uint device_count,
                           const cl_device_id *devices, const char *options, cl_uint header_count,
                           const cl_program *header_handles, const char **header_names,
                           program_callback callback, void *user_data)
{
    struct build_call call = {device_count, devices, callback, user_data};
    cl_int err = check_call(program, call);
    if (err)
        return err;
    if (!header_count != !header_handles || !header_count != !header_names)
        return refuse(CL_INVALID_VALUE, "the lists of headers and of their names must be NULL "
                                        "exactly when num_input_headers is 0");
    if (program->origin != FROM_SOURCE && program->origin != FROM_IL)
        return refuse(CL_INVALID_OPERATION, "the program has neither source nor IL");
    struct task task = {.program = program,
                        .options = options,
                        .failure = CL_COMPILE_PROGRAM_FAILURE,
                        .bad_options = CL_INVALID_COMPILER_OPTIONS,
                        .make = compile_text,
                        .request = {.type = PROGRAM_OBJECT}};
    OWNED_BY(drop_programs) struct program_list headers = {0};
    if (header_names && program->origin == FROM_SOURCE)
        err = hold_programs(&headers, program->context, header_count, header_handles);
    return err ? err : compile(&task, call, &headers, header_names);
}

/* ---- Linking ---- */

static cl_uint count_linkable(const struct task *task, cl_uint index)
{
    cl_uint count = 0;
    for (cl_uint i = 0; i < task->input_count; i++) {
        SCOPED struct code *code = hold_linkable(task->inputs[i], task->program->devices[index]);
        count += code != NULL;
    }
    return count;
}

/* A device for which no input is compiled is left out. */
static cl_int link_all(const struct task *task)
{
    bool has_work = false;
    for (cl_uint i = 0; i < task->program->device_count; i++) {
        cl_uint count = count_linkable(task, i);
        has_work |= count > 0;
        if (count && count < task->input_count)
            return refuse(CL_INVALID_OPERATION,
                          "only %u of the %u inputs are compiled objects or libraries", count,
                          task->input_count);
    }
    if (!has_work)
        return refuse(CL_INVALID_OPERATION, "no input is a compiled object or a library");
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < task->program->device_count; i++) {
        cl_int result = count_linkable(task, i) ? run_for_device(task, i) : CL_SUCCESS;
        err = result ? result : err;
    }
    return err;
}

static cl_int link_programs(struct program_object *program, const char *options,
                            cl_uint input_count, const cl_program *input_handles)
{
    if (!input_count || !input_handles)
        return refuse(CL_INVALID_VALUE, "the list of input programs is NULL or empty");
    OWNED_BY(drop_programs) struct program_list inputs = {0};
    cl_int err = hold_programs(&inputs, program->context, input_count, input_handles);
    struct task task = {.program = program,
                        .options = options,
                        .failure = CL_LINK_PROGRAM_FAILURE,
                        .bad_options = CL_INVALID_LINKER_OPTIONS,
                        .make = link_inputs,
                        .inputs = inputs.items,
                        .input_count = inputs.count};
    return err ? err : link_all(&task);
}

cl_program api_link_program(cl_context context_handle, cl_uint device_count,
                            const cl_device_id *devices, const char *options, cl_uint input_count,
                            const cl_program *inputs, program_callback callback, void *user_data,
                            cl_int *err_out)
{
    SCOPED struct context *context = object_acquire(&context_type, context_handle);
    struct program_object *program = NULL;
    cl_int err = context
                     ? program_object_create(context, FROM_LINK, device_count, devices, &program)
                     : CL_INVALID_CONTEXT;
    if (!err)
        err = check_call(program, (struct build_call){device_count, devices, callback, user_data});
    if (!err)
        err = link_programs(program, options, input_count, inputs);
    if (err_out)
        *err_out = err;
    if (err && err != CL_LINK_PROGRAM_FAILURE)
        return object_return(program, err);
    /* A link that failed gives a program too: it has the log. */
    cl_program handle = object_publish(program);
    if (callback)
        callback(handle, user_data);
    return handle;
}
