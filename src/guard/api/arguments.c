#include "guard/api/arguments.h"

#include <stdio.h>
#include <string.h>

#include "guard/custody/custody.h"
#include "guard/draft.h"
#include "guard/host/transfer.h"
#include "guard/objects/query.h"
#include "guard/objects/svm.h"
#include "guard/order/access.h"
#include "guard/vendor/build.h"

void arguments_name(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                    char *out, size_t capacity)
{
    const struct kernel_info *info =
        index < kernel->arg_count ? build_find_info(call, kernel) : NULL;
    if (info)
        snprintf(out, capacity, "argument %u, '%s',", index, info->args[index].name);
    else
        snprintf(out, capacity, "argument %u", index);
}

static enum arg_sort ask_driver(const cl_icd_dispatch *driver, cl_kernel kernel, unsigned index)
{
    cl_kernel_arg_address_qualifier space;
    if (!driver->clGetKernelArgInfo ||
        driver->clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space,
                                   &space, NULL))
        return ARG_SORT_UNKNOWN;
    OWNED char *type =
        QUERY_STRING(driver->clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
    bool is_memory =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    if (!type || !strcmp(type, "queue_t"))
        return ARG_SORT_VALUE;
    if (!strcmp(type, "sampler_t"))
        return ARG_SORT_SAMPLER;
    return is_memory ? ARG_SORT_MEM : ARG_SORT_VALUE;
}

/* Only pointers may be set to NULL. Trying that on a spare kernel spares most programs that pass a
 * long or a double a run of the compiler. */
static bool takes_null(const cl_icd_dispatch *driver, const struct guarded_kernel *kernel,
                       unsigned index)
{
    const struct record *program = kernel->object.parent;
    cl_kernel spare = program ? driver->clCreateKernel(program->handle, kernel->name, NULL) : NULL;
    bool is_taken = spare && !driver->clSetKernelArg(spare, index, sizeof(cl_mem), NULL);
    if (spare)
        driver->clReleaseKernel(spare);
    return is_taken;
}

static enum arg_sort find_sort(struct call *call, const struct guarded_kernel *kernel,
                               unsigned index, bool is_suspect)
{
    static const enum arg_sort sorts[] = {
        [ARG_VALUE] = ARG_SORT_VALUE, [ARG_GLOBAL] = ARG_SORT_MEM, [ARG_CONSTANT] = ARG_SORT_MEM,
        [ARG_LOCAL] = ARG_SORT_VALUE, [ARG_IMAGE] = ARG_SORT_MEM,  [ARG_SAMPLER] = ARG_SORT_SAMPLER,
    };
    const cl_icd_dispatch *driver = call->route->driver;
    enum arg_sort sort = ARG_SORT_UNKNOWN;
    WITHOUT_LOCK(call) {
        sort = ask_driver(driver, kernel->object.handle, index);
        if (sort == ARG_SORT_UNKNOWN && takes_null(driver, kernel, index))
            sort = ARG_SORT_NULLABLE;
    }
    bool is_wanted = sort == ARG_SORT_NULLABLE || (sort == ARG_SORT_UNKNOWN && is_suspect);
    const struct kernel_info *info = is_wanted ? build_find_info(call, kernel) : NULL;
    if (!info)
        return sort;
    /* The driver has the last word: its macros may have given the argument another type. */
    enum arg_class arg_class = info->args[index].arg_class;
    bool is_buffer = arg_class == ARG_GLOBAL || arg_class == ARG_CONSTANT;
    return is_buffer && sort != ARG_SORT_NULLABLE ? sort : sorts[arg_class];
}

static bool is_passable(const struct record *object)
{
    return object && (object->type == OBJECT_MEM || object->type == OBJECT_SAMPLER);
}

enum reading { READ_AS_NUMBER, READ_AS_EITHER, READ_AS_HANDLE };

/* How the kernel takes `handle` as that argument. This may drop the lock. */
static enum reading find_reading(struct call *call, struct guarded_kernel *kernel, unsigned index,
                                 const void *handle)
{
    struct guarded_arg *arg = &kernel->args[index];
    if (arg->sort == ARG_SORT_UNASKED)
        arg->sort = find_sort(call, kernel, index, arg->object || record_find(handle));
    if (arg->sort == ARG_SORT_MEM || arg->sort == ARG_SORT_SAMPLER)
        return READ_AS_HANDLE;
    /* A dead record is forgotten in time, but not while an argument holds it. */
    const struct record *object =
        arg->object && arg->object->handle == handle ? arg->object : record_find(handle);
    if (arg->sort == ARG_SORT_VALUE || !is_passable(object))
        return READ_AS_NUMBER;
    if (arg->sort == ARG_SORT_NULLABLE)
        return READ_AS_HANDLE;
    bool is_buffer =
        object->type == OBJECT_MEM && !((const struct guarded_mem *)object)->image.type;
    return is_buffer ? READ_AS_NUMBER : READ_AS_EITHER;
}

static void refuse_bare_handle(struct call *call, const struct record *object, unsigned index)
{
    struct draft *draft = draft_open(KIND_INVALID_HANDLE, SEVERITY_ERROR, callsite_current(),
                                     "clSetKernelArg is given a %s itself for argument %u, not the "
                                     "address of its handle",
                                     record_noun(object->type), index);
    draft_hint(draft, "pass &handle");
    draft_relate(draft, object->created, "created");
    call_refuse(call, object->type == OBJECT_MEM ? CL_INVALID_MEM_OBJECT : CL_INVALID_SAMPLER);
}

void arguments_check(struct call *call, struct guarded_kernel *kernel, unsigned index,
                     size_t size_bytes, const void *value)
{
    void *handle;
    if (index >= kernel->arg_count || size_bytes != sizeof handle || !value)
        return;
    memcpy((void *)&handle, value, sizeof handle);
    struct guarded_arg *arg = &kernel->args[index];
    if (!handle || arg->sort == ARG_SORT_VALUE)
        return;
    struct record *object = record_find(handle);
    const struct record *bare = record_find(value);
    if (is_passable(bare) && !bare->is_dead && guard_is_checking(KIND_INVALID_HANDLE)) {
        refuse_bare_handle(call, bare, index);
        return;
    }
    bool is_sound = is_passable(object) && object->references && object->context == call->context;
    enum reading reading = is_sound ? READ_AS_EITHER : find_reading(call, kernel, index, handle);
    if (reading == READ_AS_NUMBER)
        return;
    object = record_find(handle);
    enum object_type type = arg->sort == ARG_SORT_SAMPLER ? OBJECT_SAMPLER : OBJECT_MEM;
    if (reading == READ_AS_HANDLE)
        object =
            record_check(call, "*arg_value",
                         is_passable(object) && !object->is_dead ? object->type : type, handle);
    call->argument = record_hold(object);
    /* Even a handle that is neither known nor checked replaces the argument before it. */
    call->is_untracked = false;
}

static void report_stale_arg(struct call *call, struct guarded_kernel *kernel, unsigned index)
{
    const struct record *object = kernel->args[index].object;
    const struct guarded_svm *svm = kernel->args[index].svm;
    enum kind kind = object ? KIND_INVALID_HANDLE : KIND_HOST_USE_AFTER_FREE;
    if (!guard_is_checking(kind))
        return;
    const struct callsite *created = object ? object->created : svm->created;
    const struct callsite *released = object ? object->released : svm->released;
    const char *noun = object ? record_noun(object->type) : "block of SVM";
    bool is_sampler = object && object->type == OBJECT_SAMPLER;
    enum reading reading =
        object ? find_reading(call, kernel, index, object->handle) : READ_AS_HANDLE;
    if (reading == READ_AS_NUMBER)
        return;
    if (reading == READ_AS_HANDLE)
        call_refuse(call, is_sampler ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT);
    char name[LONGEST_ARG_NAME];
    arguments_name(call, kernel, index, name, sizeof name);
    struct draft *draft =
        draft_open(kind, call->is_refused ? SEVERITY_ERROR : SEVERITY_WARNING, callsite_current(),
                   "%s of kernel '%s' is a %s that has been released", name, kernel->name, noun);
    if (!call->is_refused)
        draft_add(draft,
                  "the driver does not say whether the kernel takes it as more than a number");
    draft_hint(draft, "a kernel does not retain its arguments: release them after the enqueue");
    draft_relate(draft, released, "released");
    draft_relate(draft, created, "created");
}

/* An SVM argument is an address, and as good as ever once a new allocation has it. */
static void renew_svm_arg(struct guarded_arg *arg)
{
    struct guarded_svm *block =
        arg->svm && arg->svm->is_freed ? svm_hold_at(arg->svm_address) : NULL;
    if (!block)
        return;
    svm_drop(arg->svm);
    arg->svm = block;
}

/* A kernel is taken to write only where the compiler, or the buffer's flags, say that it may. */
static void note_mem_arg(struct call *call, struct guarded_kernel *kernel, unsigned index)
{
    struct guarded_mem *mem = (struct guarded_mem *)kernel->args[index].object;
    access_note_use(call, mem);
    if (!access_is_of_interest(mem))
        return;
    record_hold(&mem->object);
    const struct kernel_info *info = build_find_info(call, kernel);
    const struct arg_info *arg = info ? &info->args[index] : NULL;
    bool is_write = arg ? arg->may_be_written && !(arg->is_write_unsure && arg->is_const) &&
                              !(mem->flags & CL_MEM_READ_ONLY)
                        : mem->flags & CL_MEM_WRITE_ONLY;
    bool is_number = arg ? arg->arg_class == ARG_VALUE
                         : find_reading(call, kernel, index, mem->object.handle) == READ_AS_NUMBER;
    if (!is_number && is_write && arg && arg->may_be_read)
        custody_note_kernel_read(call, mem);
    if (!is_number && (is_write || !arg || arg->may_be_read))
        access_note_argument(call, mem, index, is_write ? ACCESS_WRITE : ACCESS_READ);
    record_drop(&mem->object);
}

void arguments_note_launch(struct call *call, struct guarded_kernel *kernel)
{
    call->command->kernel = record_hold(&kernel->object);
    if (guard.may_miss_arguments)
        return;
    for (unsigned i = 0; i < kernel->arg_count && !call->is_refused; i++) {
        renew_svm_arg(&kernel->args[i]);
        const struct record *object = kernel->args[i].object;
        const struct guarded_svm *svm = kernel->args[i].svm;
        if ((object && object->is_dead && !object->is_lent) || (svm && svm->is_freed))
            report_stale_arg(call, kernel, i);
        else if (svm)
            transfer_pin(call, box_of_range(svm->start, svm->size_bytes), PIN_DESTINATION);
        else if (object && object->type == OBJECT_MEM)
            note_mem_arg(call, kernel, i);
    }
}
