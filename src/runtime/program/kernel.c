/* Making kernel objects. */
#include "runtime/program/kernel.h"

#include <string.h>

#include "runtime/core/api.h"

static void destroy_kernel(struct object *object)
{
    struct kernel *kernel = (struct kernel *)object;
    struct program_object *program = kernel->program;
    for (cl_uint i = 0; kernel->versions && i < program->device_count; i++)
        object_drop(kernel->versions[i].code);
    free(kernel->versions);
    free(kernel->arguments);
    free(kernel->values);
    free((void *)kernel->svm_pointers);
    object_lock(program);
    program->kernel_count--;
    object_unlock(program);
    object_drop(program);
}

const struct object_type kernel_type = {TAG_KERNEL, "kernel", CL_INVALID_KERNEL, destroy_kernel};

cl_int kernel_check_arg_index(const struct kernel *kernel, cl_uint index)
{
    if (index < kernel->info->arg_count)
        return CL_SUCCESS;
    return refuse(CL_INVALID_ARG_INDEX, "kernel '%s' has %u arguments, so none has the index %u",
                  kernel->info->name, kernel->info->arg_count, index);
}

const struct kernel_on_device *kernel_find_version(const struct kernel *kernel,
                                                   const struct device *device)
{
    for (; device; device = device->parent)
        for (cl_uint i = 0; i < kernel->program->device_count; i++)
            if (kernel->program->devices[i] == device && kernel->versions[i].code)
                return &kernel->versions[i];
    return NULL;
}

const struct kernel_on_device *kernel_any_version(const struct kernel *kernel)
{
    const struct kernel_on_device *version = kernel->versions;
    while (!version->code)
        version++;
    return version;
}

uint64_t kernel_local_bytes(const struct kernel *kernel, const struct kernel_info *info)
{
    uint64_t total = info->local_bytes;
    for (unsigned i = 0; i < info->arg_count; i++)
        if (info->args[i].arg_class == ARG_LOCAL &&
            __builtin_add_overflow(total, kernel->arguments[i].number, &total))
            return UINT64_MAX;
    return total;
}

/* Starts a kernel that holds the program's executables, and keeps it from being rebuilt. */
static cl_int attach(struct program_object *program, struct kernel **out)
{
    struct kernel *kernel = *out = object_create(&kernel_type, sizeof *kernel);
    if (!kernel)
        return refuse_no_memory();
    kernel->program = object_hold(program);
    kernel->context = program->context;
    kernel->versions = alloc_array(program->device_count, sizeof *kernel->versions);
    bool is_built = false;
    object_lock(program);
    program->kernel_count++;
    for (cl_uint i = 0; kernel->versions && !program->is_building && i < program->device_count; i++)
        if (device_build_is_runnable(&program->builds[i])) {
            kernel->versions[i].code = object_hold(program->builds[i].code);
            is_built = true;
        }
    object_unlock(program);
    if (!kernel->versions)
        return refuse_no_memory();
    return is_built ? CL_SUCCESS : refuse_not_built();
}

static bool has_same_arguments(const struct kernel_info *a, const struct kernel_info *b)
{
    bool is_same = a->arg_count == b->arg_count;
    for (unsigned i = 0; is_same && i < a->arg_count; i++)
        is_same = a->args[i].arg_class == b->args[i].arg_class &&
                  a->args[i].size_bytes == b->args[i].size_bytes &&
                  !strcmp(a->args[i].base_type_name, b->args[i].base_type_name);
    return is_same;
}

static cl_int choose_function(struct kernel *kernel, const char *name)
{
    bool is_alike = true;
    for (cl_uint i = 0; i < kernel->program->device_count; i++) {
        struct kernel_on_device *version = &kernel->versions[i];
        if (!version->code)
            continue;
        version->info = program_find_kernel(version->code->program, name);
        if (!kernel->info)
            kernel->info = version->info;
        is_alike = is_alike && version->info && has_same_arguments(version->info, kernel->info);
    }
    if (!kernel->info)
        return refuse(CL_INVALID_KERNEL_NAME, "the program has no kernel called '%s'", name);
    if (!is_alike)
        return refuse(CL_INVALID_KERNEL_DEFINITION,
                      "kernel '%s' is not the same on all of the program's devices", name);
    return CL_SUCCESS;
}

static cl_int make_room_for_arguments(struct kernel *kernel)
{
    const struct kernel_info *info = kernel->info;
    kernel->arguments = alloc_array(info->arg_count, sizeof *kernel->arguments);
    if (!kernel->arguments)
        return refuse_no_memory();
    for (unsigned i = 0; i < info->arg_count; i++) {
        if (info->args[i].arg_class != ARG_VALUE)
            continue;
        kernel->arguments[i].number = kernel->value_bytes;
        if (__builtin_add_overflow(kernel->value_bytes, info->args[i].size_bytes,
                                   &kernel->value_bytes))
            return refuse_no_memory();
    }
    kernel->values = alloc_zeroed(kernel->value_bytes);
    return kernel->values ? CL_SUCCESS : refuse_no_memory();
}

cl_int api_create_kernel(struct program_object *program, const char *name, struct kernel **out)
{
    cl_int err = attach(program, out);
    if (!err)
        err = name ? choose_function(*out, name) : refuse(CL_INVALID_VALUE, "kernel_name is NULL");
    if (err)
        return err;
    const struct kernel_on_device *version = kernel_any_version(*out);
    executable_expect(version->code->executable, version->info);
    return make_room_for_arguments(*out);
}

/* Makes those of the kernels in `built` that are the same on every device. */
static cl_int create_all(struct program_object *program, const struct program *built,
                         struct kernel **kernels, cl_uint *count)
{
    for (unsigned i = 0; i < built->kernel_count; i++) {
        SCOPED struct kernel *kernel = NULL;
        cl_int err = api_create_kernel(program, built->kernels[i].name, &kernel);
        if (!err)
            kernels[(*count)++] = object_hold(kernel);
        else if (err != CL_INVALID_KERNEL_DEFINITION)
            return err;
    }
    return CL_SUCCESS;
}

cl_int api_create_kernels_in_program(struct program_object *program, cl_uint capacity,
                                     cl_kernel *out, cl_uint *count_out)
{
    SCOPED struct kernel *pin = NULL; /* keeps the program as it is meanwhile */
    cl_int err = attach(program, &pin);
    if (err)
        return err;
    const struct program *built = kernel_any_version(pin)->code->program;
    OWNED struct kernel **kernels =
        (struct kernel **)alloc_array(built->kernel_count, sizeof(struct kernel *));
    if (!kernels)
        return refuse_no_memory();
    cl_uint count = 0;
    err = create_all(program, built, kernels, &count);
    if (!err && out && capacity < count)
        err = refuse(CL_INVALID_VALUE, "the program has %u kernels, but num_kernels is %u", count,
                     capacity);
    for (cl_uint i = 0; i < count; i++) {
        if (!err && out)
            out[i] = object_publish(kernels[i]);
        else
            object_drop(kernels[i]);
    }
    if (!err && count_out)
        *count_out = count;
    return err;
}

static cl_int copy_state(struct kernel *clone, const struct kernel *kernel)
{
    object_lock(kernel);
    memcpy(clone->arguments, kernel->arguments, kernel->info->arg_count * sizeof(struct argument));
    memcpy(clone->values, kernel->values, kernel->value_bytes);
    clone->svm_pointer_count = kernel->svm_pointer_count;
    clone->svm_pointers = (const void **)alloc_copy((const void *)kernel->svm_pointers,
                                                    kernel->svm_pointer_count * sizeof(void *));
    object_unlock(kernel);
    return clone->svm_pointers ? CL_SUCCESS : refuse_no_memory();
}

cl_int api_clone_kernel(struct kernel *kernel, struct kernel **out)
{
    cl_int err = api_create_kernel(kernel->program, kernel->info->name, out);
    return err ? err : copy_state(*out, kernel);
}
