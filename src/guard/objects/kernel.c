#include "guard/objects/kernel.h"

#include <string.h>

#include "guard/objects/query.h"
#include "guard/objects/svm.h"

void kernel_describe(struct call *call, struct guarded_kernel *kernel)
{
    const cl_icd_dispatch *driver = call->route->driver;
    cl_kernel handle = kernel->object.handle;
    cl_uint count = 0;
    char *name = NULL;
    WITHOUT_LOCK(call) {
        name = QUERY_STRING(driver->clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME);
        driver->clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    }
    kernel->name = name;
    kernel->args = name ? alloc_array(count, sizeof *kernel->args) : NULL;
    kernel->arg_count = kernel->args ? count : 0;
}

const char *kernel_name_of(const struct guarded_kernel *kernel)
{
    return kernel->name ? kernel->name : "?";
}

/* Only a launch that goes to a checked kernel has a use for the bytes. */
static void keep_value(const struct call *call, struct kept_value *kept, size_t size_bytes,
                       const void *bytes)
{
    if (!call->route->is_vendor || !guard_replaces_kernels())
        return;
    if (bytes && kept->bytes && kept->size_bytes == size_bytes) {
        memcpy(kept->bytes, bytes, size_bytes);
        return;
    }
    free(kept->bytes);
    kept->bytes = bytes ? alloc_copy(bytes, size_bytes) : NULL;
    kept->size_bytes = size_bytes;
    if (bytes && !kept->bytes)
        guard.may_miss_values = true;
}

void kernel_set_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                    size_t size_bytes, const void *value)
{
    if (index >= kernel->arg_count)
        return;
    struct guarded_arg *arg = &kernel->args[index];
    record_drop(arg->object);
    svm_drop(arg->svm);
    *arg = (struct guarded_arg){
        .is_set = true, .sort = arg->sort, .object = call->argument, .value = arg->value};
    call->argument = NULL;
    keep_value(call, &arg->value, size_bytes, value);
}

void kernel_set_svm_arg(struct call *call, struct guarded_kernel *kernel, unsigned index,
                        const void *pointer, svm_setter setter)
{
    if (index >= kernel->arg_count)
        return;
    kernel_set_arg(call, kernel, index, 0, NULL);
    kernel->args[index].is_svm = guard.has_svm = true;
    kernel->args[index].svm_address = (uintptr_t)pointer;
    kernel->args[index].set_svm = setter;
    kernel->args[index].svm = svm_hold_at((uintptr_t)pointer);
}

void kernel_set_exec_info(struct call *call, struct guarded_kernel *kernel, cl_uint name,
                          size_t size_bytes, const void *value)
{
    guard.has_svm = true;
    size_t index = 0;
    while (index < kernel->exec_info.count && kernel->exec_info.items[index].name != name)
        index++;
    if (index < kernel->exec_info.count ||
        ARRAY_PUSH(&kernel->exec_info, (struct kept_value){.name = name}))
        keep_value(call, &kernel->exec_info.items[index], size_bytes, value);
    else
        guard.may_miss_values = true;
}

void kernel_describe_clone(struct call *call, struct guarded_kernel *kernel,
                           const struct guarded_kernel *original)
{
    kernel_describe(call, kernel);
    for (unsigned i = 0; i < MIN(kernel->arg_count, original->arg_count); i++) {
        struct guarded_arg *arg = &kernel->args[i];
        const struct kept_value *value = &original->args[i].value;
        *arg = original->args[i];
        arg->value = (struct kept_value){0};
        keep_value(call, &arg->value, value->size_bytes, value->bytes);
        record_hold(arg->object);
        if (arg->svm)
            arg->svm->holds++;
    }
    ARRAY_FOR_EACH(info, &original->exec_info)
        kernel_set_exec_info(call, kernel, info->name, info->size_bytes, info->bytes);
}

void kernel_free_record(struct guarded_kernel *kernel)
{
    for (unsigned i = 0; i < kernel->arg_count; i++) {
        record_drop(kernel->args[i].object);
        svm_drop(kernel->args[i].svm);
        free(kernel->args[i].value.bytes);
    }
    ARRAY_FOR_EACH(info, &kernel->exec_info)
        free(info->bytes);
    ARRAY_FREE(&kernel->exec_info);
    free(kernel->history);
    free(kernel->args);
    free(kernel->name);
}
