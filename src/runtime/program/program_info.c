/* clGetProgramInfo and clGetProgramBuildInfo. Answers are given under the program's lock. */
#include <string.h>

#include "runtime/core/api.h"
#include "runtime/program/program_object.h"

static cl_int reply_devices(const void *subject, struct reply reply)
{
    const struct program_object *program = subject;
    return devices_reply(program->devices, program->device_count, reply);
}

static cl_int reply_source(const void *subject, struct reply reply)
{
    const struct program_object *program = subject;
    return reply_string(reply, program->origin == FROM_SOURCE ? text_string(&program->text) : "");
}

static cl_int reply_il(const void *subject, struct reply reply)
{
    const struct program_object *program = subject;
    return reply_bytes(reply, program->text.bytes,
                       program->origin == FROM_IL ? program->text.length : 0);
}

static cl_int reply_binary_sizes(const void *subject, struct reply reply)
{
    const struct program_object *program = subject;
    cl_int err = reply_size(reply, program->device_count * sizeof(size_t));
    for (size_t i = 0; !err && reply.out && i < program->device_count; i++) {
        const struct code *code = program->builds[i].code;
        size_t size_bytes = code ? code->program->binary_bytes : 0;
        memcpy((char *)reply.out + i * sizeof size_bytes, &size_bytes, sizeof size_bytes);
    }
    return err;
}

static cl_int reply_binaries(const void *subject, struct reply reply)
{
    const struct program_object *program = subject;
    cl_int err = reply_size(reply, program->device_count * sizeof(void *));
    for (size_t i = 0; !err && reply.out && i < program->device_count; i++) {
        const struct code *code = program->builds[i].code;
        void *target = NULL;
        memcpy((void *)&target, (char *)reply.out + i * sizeof target, sizeof target);
        if (code && target) {
            memcpy(target, code->program->binary, code->program->binary_bytes);
            program_save_sources(code->program);
        }
    }
    return err;
}

/* The executable of the first device that has one. If none has, it has refused the call. */
static const struct program *find_executable(const struct program_object *program)
{
    for (cl_uint i = 0; i < program->device_count; i++)
        if (device_build_is_runnable(&program->builds[i]))
            return program->builds[i].code->program;
    refuse_not_built();
    return NULL;
}

static cl_int reply_kernel_count(const void *subject, struct reply reply)
{
    const struct program *built = find_executable(subject);
    return built ? reply_ulong(reply, built->kernel_count) : CL_INVALID_PROGRAM_EXECUTABLE;
}

static cl_int reply_kernel_names(const void *subject, struct reply reply)
{
    const struct program *built = find_executable(subject);
    if (!built)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    struct text names = {0};
    for (unsigned i = 0; i < built->kernel_count; i++)
        text_printf(&names, "%s%s", i ? ";" : "", built->kernels[i].name);
    return reply_text(reply, &names);
}

static cl_int reply_false_if_built(const void *subject, struct reply reply)
{
    return find_executable(subject) ? reply_uint(reply, CL_FALSE) : CL_INVALID_PROGRAM_EXECUTABLE;
}

static const struct info_row program_info[] = {
    {CL_PROGRAM_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_PROGRAM_CONTEXT, HANDLE(struct program_object, context)},
    {CL_PROGRAM_NUM_DEVICES, FIELD(struct program_object, device_count)},
    {CL_PROGRAM_DEVICES, .compute = reply_devices},
    {CL_PROGRAM_SOURCE, .compute = reply_source},
    {CL_PROGRAM_IL, .compute = reply_il},
    {CL_PROGRAM_BINARY_SIZES, .compute = reply_binary_sizes},
    {CL_PROGRAM_BINARIES, .compute = reply_binaries},
    {CL_PROGRAM_NUM_KERNELS, .compute = reply_kernel_count},
    {CL_PROGRAM_KERNEL_NAMES, .compute = reply_kernel_names},
    {CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, .compute = reply_false_if_built},
    {CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, .compute = reply_false_if_built},
};

cl_int api_get_program_info(struct program_object *program, cl_program_info name,
                            struct reply reply)
{
    object_lock(program);
    cl_int err = info_answer(INFO_TABLE("program", program_info), program, name, reply);
    object_unlock(program);
    return err;
}

static cl_int reply_binary_type(const void *subject, struct reply reply)
{
    static const cl_program_binary_type types[] = {
        [PROGRAM_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        [PROGRAM_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
        [PROGRAM_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    const struct code *code = ((const struct device_build *)subject)->code;
    return reply_uint(reply, code ? types[code->program->type] : CL_PROGRAM_BINARY_TYPE_NONE);
}

static cl_int reply_variable_bytes(const void *subject, struct reply reply)
{
    const struct code *code = ((const struct device_build *)subject)->code;
    return reply_ulong(reply, code ? code->program->global_variable_bytes : 0);
}

static const struct info_row build_info[] = {
    {CL_PROGRAM_BUILD_STATUS, FIELD(struct device_build, status)},
    {CL_PROGRAM_BUILD_OPTIONS, STRING_FIELD(struct device_build, options)},
    {CL_PROGRAM_BUILD_LOG, STRING_FIELD(struct device_build, log)},
    {CL_PROGRAM_BINARY_TYPE, .compute = reply_binary_type},
    {CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, .compute = reply_variable_bytes},
};

cl_int api_get_program_build_info(struct program_object *program, cl_device_id device,
                                  cl_program_build_info name, struct reply reply)
{
    cl_uint index = 0;
    cl_int err = devices_find(program->devices, program->device_count, device, "program", &index);
    if (err)
        return err;
    object_lock(program);
    err =
        info_answer(INFO_TABLE("program build", build_info), &program->builds[index], name, reply);
    object_unlock(program);
    return err;
}
