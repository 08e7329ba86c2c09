/* Setting a kernel's arguments. */
#include <inttypes.h>
#include <string.h>

#include "runtime/core/api.h"
#include "runtime/memory/image.h"
#include "runtime/memory/sampler.h"
#include "runtime/memory/svm.h"
#include "runtime/program/kernel.h"

/* One call of clSetKernelArg. */
struct arg_setting {
    const struct kernel *kernel;
    cl_uint index;
    const struct arg_info *declared;
    size_t size_bytes;
    const void *value;
};

static cl_int refuse_setting(const struct arg_setting *setting, cl_int code, const char *problem)
{
    return refuse(code, "argument %u of kernel '%s', '%s', %s", setting->index,
                  setting->kernel->info->name, setting->declared->name, problem);
}

static cl_int check_size(const struct arg_setting *setting, uint64_t wanted, const char *type)
{
    if (setting->size_bytes == wanted)
        return CL_SUCCESS;
    return refuse(CL_INVALID_ARG_SIZE,
                  "argument %u of kernel '%s', '%s', takes a %s of %" PRIu64
                  " bytes, but arg_size is %zu",
                  setting->index, setting->kernel->info->name, setting->declared->name, type,
                  wanted, setting->size_bytes);
}

static void *read_handle(const struct arg_setting *setting)
{
    void *handle = NULL;
    if (setting->value)
        memcpy((void *)&handle, setting->value, sizeof handle);
    return handle;
}

static cl_int read_value(const struct arg_setting *setting, struct argument *out)
{
    (void)out;
    if (!setting->value)
        return refuse_setting(setting, CL_INVALID_ARG_VALUE,
                              "takes a value, but arg_value is NULL");
    return check_size(setting, setting->declared->size_bytes, setting->declared->type_name);
}

static cl_int read_local(const struct arg_setting *setting, struct argument *out)
{
    if (setting->value)
        return refuse_setting(setting, CL_INVALID_ARG_VALUE,
                              "is local memory, so arg_value must be NULL");
    if (!setting->size_bytes)
        return refuse_setting(setting, CL_INVALID_ARG_SIZE, "is local memory, but arg_size is 0");
    out->number = setting->size_bytes;
    return CL_SUCCESS;
}

static cl_int read_sampler(const struct arg_setting *setting, struct argument *out)
{
    cl_int err = check_size(setting, sizeof(cl_sampler), "cl_sampler");
    if (err)
        return err;
    SCOPED struct sampler *sampler = object_acquire(&sampler_type, read_handle(setting));
    if (!sampler)
        return CL_INVALID_SAMPLER;
    out->number = sampler->bits;
    return context_check_same(setting->kernel->context, sampler->context, "sampler");
}

static cl_int check_image(const struct arg_setting *setting, const struct mem *image)
{
    const struct image_shape *shape = image_shape_named(setting->declared->base_type_name);
    if (shape && shape->type != image->type)
        return refuse_setting(setting, CL_INVALID_MEM_OBJECT, "is another type of image");
    if (setting->declared->access == ARG_READ_ONLY && (image->flags & CL_MEM_WRITE_ONLY))
        return refuse_setting(setting, CL_INVALID_ARG_VALUE,
                              "is read_only, but the image is CL_MEM_WRITE_ONLY");
    if (setting->declared->access == ARG_WRITE_ONLY && (image->flags & CL_MEM_READ_ONLY))
        return refuse_setting(setting, CL_INVALID_ARG_VALUE,
                              "is write_only, but the image is CL_MEM_READ_ONLY");
    return CL_SUCCESS;
}

static cl_int read_mem(const struct arg_setting *setting, struct argument *out)
{
    cl_int err = check_size(setting, sizeof(cl_mem), "cl_mem");
    if (err)
        return err;
    bool is_image = setting->declared->arg_class == ARG_IMAGE;
    cl_mem handle = read_handle(setting);
    *out = (struct argument){BOUND_TO_MEM, handle, 0};
    if (!handle && !is_image)
        return CL_SUCCESS;
    SCOPED struct mem *mem = NULL;
    err = mem_acquire_in(setting->kernel->context, handle, is_image ? MEM_IMAGE : MEM_BUFFER, &mem);
    if (err)
        return err;
    out->number = mem->object.serial;
    return is_image ? check_image(setting, mem) : CL_SUCCESS;
}

static cl_int (*const readers[])(const struct arg_setting *, struct argument *) = {
    [ARG_VALUE] = read_value, [ARG_GLOBAL] = read_mem, [ARG_CONSTANT] = read_mem,
    [ARG_LOCAL] = read_local, [ARG_IMAGE] = read_mem,  [ARG_SAMPLER] = read_sampler,
};

cl_int api_set_kernel_arg(struct kernel *kernel, cl_uint index, size_t size_bytes,
                          const void *value)
{
    cl_int err = kernel_check_arg_index(kernel, index);
    if (err)
        return err;
    struct arg_setting setting = {kernel, index, &kernel->info->args[index], size_bytes, value};
    struct argument argument = {.binding = BOUND_TO_VALUE};
    err = readers[setting.declared->arg_class](&setting, &argument);
    if (err)
        return err;
    object_lock(kernel);
    if (setting.declared->arg_class == ARG_VALUE) {
        argument.number = kernel->arguments[index].number;
        memcpy(kernel->values + argument.number, value, size_bytes);
    }
    kernel->arguments[index] = argument;
    object_unlock(kernel);
    return CL_SUCCESS;
}

static bool is_svm_or_null(const struct kernel *kernel, const void *pointer)
{
    SCOPED struct svm_block *block = svm_acquire(kernel->context, pointer);
    return block || !pointer;
}

cl_int api_set_kernel_arg_svm_pointer(struct kernel *kernel, cl_uint index, const void *pointer)
{
    cl_int err = kernel_check_arg_index(kernel, index);
    if (err)
        return err;
    struct arg_setting setting = {kernel, index, &kernel->info->args[index], 0, pointer};
    if (setting.declared->arg_class != ARG_GLOBAL && setting.declared->arg_class != ARG_CONSTANT)
        return refuse_setting(&setting, CL_INVALID_ARG_VALUE, "is no global or constant pointer");
    if (!is_svm_or_null(kernel, pointer))
        return refuse_setting(&setting, CL_INVALID_ARG_VALUE,
                              "is given a pointer that is not in a live SVM allocation");
    object_lock(kernel);
    kernel->arguments[index] = (struct argument){BOUND_TO_SVM, pointer, 0};
    object_unlock(kernel);
    return CL_SUCCESS;
}

static cl_int set_svm_pointers(struct kernel *kernel, size_t size_bytes, const void *value)
{
    if (size_bytes % sizeof(void *) || (size_bytes && !value))
        return refuse(CL_INVALID_VALUE, "param_value is not an array of pointers");
    const void **pointers = (const void **)alloc_copy(value, size_bytes);
    if (!pointers)
        return refuse_no_memory();
    size_t count = size_bytes / sizeof *pointers;
    cl_int err = CL_SUCCESS;
    for (size_t i = 0; !err && i < count; i++)
        if (!is_svm_or_null(kernel, pointers[i]))
            err = refuse(CL_INVALID_VALUE, "pointer %zu, %p, is not in a live SVM allocation", i,
                         pointers[i]);
    const void **unused = pointers;
    if (!err) {
        object_lock(kernel);
        unused = kernel->svm_pointers;
        kernel->svm_pointers = pointers;
        kernel->svm_pointer_count = count;
        object_unlock(kernel);
    }
    free((void *)unused);
    return err;
}

cl_int api_set_kernel_exec_info(struct kernel *kernel, cl_kernel_exec_info name, size_t size_bytes,
                                const void *value)
{
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
        return set_svm_pointers(kernel, size_bytes, value);
    if (name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return refuse(CL_INVALID_VALUE, "0x%X is not a kind of execution information", name);
    cl_bool uses_system_svm = CL_FALSE;
    if (!value || size_bytes != sizeof uses_system_svm)
        return refuse(CL_INVALID_VALUE, "param_value is not a cl_bool");
    memcpy(&uses_system_svm, value, sizeof uses_system_svm);
    return uses_system_svm ? refuse(CL_INVALID_OPERATION, "Belay does not offer system SVM")
                           : CL_SUCCESS;
}
