/* Making programs. */
#include "runtime/program/program_object.h"

#include <string.h>

#include "runtime/core/api.h"
#include "runtime/device/imitated.h"

static void destroy_code(struct object *object)
{
    struct code *code = (struct code *)object;
    if (code->executable)
        executable_destroy(code->executable);
    program_destroy(code->program);
}

struct code *code_create(struct program *program)
{
    static const struct object_type code_type = {.noun = "code", .destroy = destroy_code};
    struct code *code = object_create_hidden(&code_type, sizeof *code);
    if (!code) {
        program_destroy(program);
        return NULL;
    }
    code->program = program;
    if (program->type != PROGRAM_EXECUTABLE)
        return code;
    code->executable = executable_create(program);
    if (code->executable)
        return code;
    object_drop(code);
    return NULL;
}

static void destroy_program(struct object *object)
{
    struct program_object *program = (struct program_object *)object;
    for (cl_uint i = 0; i < program->device_count; i++) {
        free(program->builds[i].options);
        free(program->builds[i].log);
        object_drop(program->builds[i].code);
    }
    free(program->builds);
    free((void *)program->devices);
    text_free(&program->text);
    ARRAY_FREE(&program->constants);
    object_drop(program->context);
}

const struct object_type program_object_type = {TAG_PROGRAM, "program", CL_INVALID_PROGRAM,
                                                destroy_program};

cl_int check_device_list(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return refuse(CL_INVALID_VALUE, "the list of devices is %sNULL, but its length is %u",
                      devices ? "not " : "", count);
    return CL_SUCCESS;
}

cl_int program_object_create(struct context *context, enum program_origin origin,
                             cl_uint device_count, const cl_device_id *devices,
                             struct program_object **out)
{
    struct program_object *program = *out = object_create(&program_object_type, sizeof *program);
    if (!program)
        return refuse_no_memory();
    program->origin = origin;
    program->context = object_hold(context);
    cl_int err = check_device_list(device_count, devices);
    if (err)
        return err;
    cl_uint count = devices ? device_count : context->device_count;
    program->devices = (struct device **)alloc_array(count, sizeof(struct device *));
    program->builds = alloc_array(count, sizeof *program->builds);
    if (!program->devices || !program->builds)
        return refuse_no_memory();
    for (cl_uint i = 0; i < count; i++) {
        cl_uint index = i;
        if (devices &&
            devices_find(context->devices, context->device_count, devices[i], "context", &index))
            return CL_INVALID_DEVICE;
        program->devices[i] = context->devices[index];
        program->builds[i].status = CL_BUILD_NONE;
        program->device_count++;
    }
    return CL_SUCCESS;
}

struct code *program_object_hold_code(struct program_object *program, cl_uint index)
{
    object_lock(program);
    struct code *code = object_hold(program->builds[index].code);
    object_unlock(program);
    return code;
}

static cl_int join_strings(struct text *text, cl_uint count, const char **strings,
                           const size_t *lengths)
{
    if (!count || !strings)
        return refuse(CL_INVALID_VALUE, "the list of strings is NULL or empty");
    for (cl_uint i = 0; i < count; i++) {
        if (!strings[i])
            return refuse(CL_INVALID_VALUE, "string %u is NULL", i);
        /* Lengths often count the final NUL, or the whole array that a file was read into. */
        text_append(text, strings[i],
                    lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    }
    return text->is_broken ? refuse_no_memory() : CL_SUCCESS;
}

cl_int api_create_program_with_source(struct context *context, cl_uint count, const char **strings,
                                      const size_t *lengths, struct program_object **out)
{
    cl_int err = program_object_create(context, FROM_SOURCE, 0, NULL, out);
    return err ? err : join_strings(&(*out)->text, count, strings, lengths);
}

static cl_int keep_il(struct text *text, const void *il, size_t size_bytes)
{
    if (imitated_check_offer("cl_khr_il_program", CL_INVALID_OPERATION, "SPIR-V"))
        return CL_INVALID_OPERATION;
    if (!program_has_spirv())
        return refuse(CL_INVALID_OPERATION, "SPIR-V needs llvm-spirv-15, which is not installed");
    if (!il || !size_bytes)
        return refuse(CL_INVALID_VALUE, "il is NULL or its length is 0");
    if (!program_is_spirv(il, size_bytes))
        return refuse(CL_INVALID_VALUE, "the %zu bytes are not a SPIR-V module", size_bytes);
    text_append(text, il, size_bytes);
    return text->is_broken ? refuse_no_memory() : CL_SUCCESS;
}

cl_int api_create_program_with_il(struct context *context, const void *il, size_t size_bytes,
                                  struct program_object **out)
{
    cl_int err = program_object_create(context, FROM_IL, 0, NULL, out);
    return err ? err : keep_il(&(*out)->text, il, size_bytes);
}

static cl_int load_binary(const unsigned char *binary, size_t size_bytes, struct code **out)
{
    if (!binary || !size_bytes)
        return refuse(CL_INVALID_VALUE, "a binary is NULL or its length is 0");
    struct program *loaded = NULL;
    OWNED struct text log = {0};
    enum build_status status = program_from_binary(binary, size_bytes, &loaded, &log);
    if (status == BUILD_OK) {
        program_recall_sources(loaded);
        *out = code_create(loaded);
    }
    if (status != BUILD_OK && status != BUILD_NO_MEMORY)
        return refuse(CL_INVALID_BINARY, "%.*s", (int)strcspn(text_string(&log), "\n"),
                      text_string(&log));
    return *out ? CL_SUCCESS : refuse_no_memory();
}

static cl_int load_binaries(struct program_object *program, const size_t *lengths,
                            const unsigned char **binaries, cl_int *statuses)
{
    if (!lengths || !binaries)
        return refuse(CL_INVALID_VALUE, "lengths or binaries is NULL");
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < program->device_count; i++) {
        cl_int status = load_binary(binaries[i], lengths[i], &program->builds[i].code);
        if (statuses)
            statuses[i] = status;
        if (status)
            err = status;
    }
    return err;
}

static cl_int create_for_devices(struct context *context, cl_uint count,
                                 const cl_device_id *devices, struct program_object **out)
{
    cl_int err = program_object_create(context, FROM_BINARIES, count, devices, out);
    return !err && !devices ? refuse(CL_INVALID_VALUE, "the list of devices is NULL") : err;
}

cl_int api_create_program_with_binary(struct context *context, cl_uint count,
                                      const cl_device_id *devices, const size_t *lengths,
                                      const unsigned char **binaries, cl_int *statuses,
                                      struct program_object **out)
{
    cl_int err = create_for_devices(context, count, devices, out);
    return err ? err : load_binaries(*out, lengths, binaries, statuses);
}

cl_int api_create_program_with_built_in_kernels(struct context *context, cl_uint count,
                                                const cl_device_id *devices, const char *names,
                                                struct program_object **out)
{
    (void)names;
    cl_int err = create_for_devices(context, count, devices, out);
    return err ? err : refuse(CL_INVALID_VALUE, "the device has no built-in kernels");
}

static bool set_constant(struct program_object *program, struct spec_constant constant)
{
    ARRAY_FOR_EACH(old, &program->constants)
        if (old->id == constant.id) {
            *old = constant;
            return true;
        }
    return ARRAY_PUSH(&program->constants, constant);
}

cl_int api_set_program_specialization_constant(struct program_object *program, cl_uint id,
                                               size_t size_bytes, const void *value)
{
    if (!program_has_spirv())
        return refuse(CL_INVALID_OPERATION, "SPIR-V needs llvm-spirv-15, which is not installed");
    if (program->origin != FROM_IL)
        return refuse(CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    size_t wanted = program_spec_constant_bytes(program->text.bytes, program->text.length, id);
    if (!wanted)
        return refuse(CL_INVALID_SPEC_ID, "the module has no specialisation constant %u", id);
    struct spec_constant constant = {id, (uint32_t)wanted, 0};
    if (!value || size_bytes != wanted || wanted > sizeof constant.bits)
        return refuse(CL_INVALID_VALUE, "constant %u takes a value of %zu bytes", id, wanted);
    memcpy(&constant.bits, value, size_bytes);
    object_lock(program);
    bool is_set = set_constant(program, constant);
    object_unlock(program);
    return is_set ? CL_SUCCESS : refuse_no_memory();
}
