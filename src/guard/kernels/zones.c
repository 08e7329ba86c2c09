#include "guard/kernels/zones.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/objects/mem.h"
#include "report/finding.h"

/* A larger buffer goes without, since it would be copied twice in each launch. */
enum { ZONE_BYTES = 4096, LARGEST_BUFFER_BYTES = 32 << 20, MARK = 0xa5 };

static uint8_t marks[ZONE_BYTES];

static void fill_marks(void)
{
    memset(marks, MARK, sizeof marks);
}

struct padded {
    cl_mem original, whole, middle;
    bool is_copied_back;
};

/* Only the guard knows which eight bytes are a handle. The result is good under its lock. */
static const struct mem *find_mem(const struct kept_value *value)
{
    void *handle = value->is_svm ? NULL : arguments_pointer(value);
    const struct record *record = handle ? record_find(handle) : NULL;
    return record && record->type == OBJECT_MEM && !record->is_dead ? (const struct mem *)record
                                                                    : NULL;
}

/* A copy would part it from another argument that shares its memory. */
static bool has_relative(const struct shim_kernel *kernel, cl_uint index, const struct mem *mem)
{
    for (cl_uint i = 0; i < kernel->arg_count; i++) {
        const struct mem *other = i == index ? NULL : find_mem(&kernel->args[i]);
        if (other && other->root == mem->root)
            return true;
    }
    return false;
}

static bool choose_buffers(struct vendor_launch *launch, const struct shim_kernel *kernel,
                           struct padded *padded)
{
    bool has_any = false;
    guard_lock();
    for (cl_uint i = 0; i < kernel->arg_count; i++) {
        const struct mem *mem = find_mem(&kernel->args[i]);
        if (!mem || mem->image.pixel_bytes || mem->object.is_adopted || !mem->size_bytes ||
            mem->size_bytes > LARGEST_BUFFER_BYTES || has_relative(kernel, i, mem))
            continue;
        padded[i] = (struct padded){.original = mem->object.handle,
                                    .is_copied_back = !(mem->flags & CL_MEM_READ_ONLY)};
        launch->args[i] =
            (struct launch_arg){.size_bytes = mem->size_bytes, .created = mem->object.created};
        has_any = true;
    }
    guard_unlock();
    return has_any;
}

static bool pad(struct vendor_launch *launch, cl_uint index, struct padded *padded)
{
    struct launch_arg *arg = &launch->args[index];
    cl_mem_object_type type = 0;
    vendor->clGetMemObjectInfo(padded->original, CL_MEM_TYPE, sizeof type, &type, NULL);
    arg->zones = type == CL_MEM_OBJECT_BUFFER ? alloc_array(2, ZONE_BYTES) : NULL;
    if (!arg->zones)
        return false;
    memset(arg->zones, MARK, 2 * (size_t)ZONE_BYTES);
    padded->whole = vendor->clCreateBuffer(launch->context->handle, 0,
                                           arg->size_bytes + 2 * (size_t)ZONE_BYTES, NULL, NULL);
    if (padded->whole)
        padded->middle =
            vendor->clCreateSubBuffer(padded->whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){ZONE_BYTES, arg->size_bytes}, NULL);
    return padded->middle;
}

static cl_int move_zone(struct vendor_launch *launch, cl_mem whole, size_t offset, uint8_t *zone)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_marks);
    cl_event event;
    cl_int status =
        zone ? vendor->clEnqueueReadBuffer(launch->queue, whole, CL_FALSE, offset, ZONE_BYTES, zone,
                                           launch->wait_count, launch->waits, &event)
             : vendor->clEnqueueWriteBuffer(launch->queue, whole, CL_FALSE, offset, ZONE_BYTES,
                                            marks, launch->wait_count, launch->waits, &event);
    return launch_extend(launch, status, &event);
}

static cl_int copy(struct vendor_launch *launch, cl_mem from, cl_mem to, size_t size_bytes)
{
    cl_event event;
    return launch_extend(launch,
                         vendor->clEnqueueCopyBuffer(launch->queue, from, to, 0, 0, size_bytes,
                                                     launch->wait_count, launch->waits, &event),
                         &event);
}

/* Fills the copies before the kernel runs, or empties them afterwards. */
static cl_int transfer(struct vendor_launch *launch, const struct padded *padded, bool is_after)
{
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < launch->arg_count && !status; i++) {
        const struct launch_arg *arg = &launch->args[i];
        if (!padded[i].original)
            continue;
        for (size_t side = 0; side < 2 && !status; side++)
            status = move_zone(launch, padded[i].whole, side * (ZONE_BYTES + arg->size_bytes),
                               is_after ? arg->zones + side * ZONE_BYTES : NULL);
        if (!status && !is_after)
            status = copy(launch, padded[i].original, padded[i].middle, arg->size_bytes);
        else if (!status && padded[i].is_copied_back)
            status = copy(launch, padded[i].middle, padded[i].original, arg->size_bytes);
    }
    return status;
}

static cl_int run_padded(struct vendor_launch *launch, const struct shim_kernel *kernel,
                         cl_kernel spare, struct padded *padded)
{
    if (!arguments_pass(kernel, spare))
        return CL_INVALID_KERNEL_ARGS;
    for (cl_uint i = 0; i < kernel->arg_count; i++)
        if (padded[i].original &&
            (!pad(launch, i, &padded[i]) ||
             vendor->clSetKernelArg(spare, i, sizeof(cl_mem), (void *)&padded[i].middle)))
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_int status = transfer(launch, padded, false);
    status = status ? status : launch_add_piece(launch, spare, &launch->range);
    return status ? status : transfer(launch, padded, true);
}

cl_int zones_enqueue(struct vendor_launch *launch, const struct shim_kernel *kernel)
{
    struct padded *padded = alloc_array(kernel->arg_count, sizeof *padded);
    cl_kernel spare = padded && launch->context && choose_buffers(launch, kernel, padded)
                          ? vendor->clCreateKernel(kernel->program_handle, kernel->name, NULL)
                          : NULL;
    cl_int status = spare ? run_padded(launch, kernel, spare, padded) : CL_INVALID_KERNEL;
    for (cl_uint i = 0; spare && i < kernel->arg_count; i++) {
        if (padded[i].middle)
            vendor->clReleaseMemObject(padded[i].middle);
        if (padded[i].whole)
            vendor->clReleaseMemObject(padded[i].whole);
    }
    if (spare)
        vendor->clReleaseKernel(spare);
    free(padded);
    return status;
}

static void report_mark(const struct vendor_launch *launch, cl_uint index, size_t position,
                        struct text *why)
{
    const struct launch_arg *arg = &launch->args[index];
    long long offset =
        (long long)position - ZONE_BYTES + (position < ZONE_BYTES ? 0 : (long long)arg->size_bytes);
    struct text title = {0}, detail = {0};
    text_printf(&title, "out-of-bounds write in kernel '%s'", launch->name);
    text_printf(&detail, "it wrote at offset %lld of argument %u, which holds %llu bytes", offset,
                index, (unsigned long long)arg->size_bytes);
    finding_report(&(struct finding){
        .kind = KIND_OUT_OF_BOUNDS,
        .severity = SEVERITY_ERROR,
        .title = text_string(&title),
        .detail = text_string(&detail),
        .hint = "the kernel ran without checks, so a guard zone is all that shows it",
        .site = launch->site,
        .kernel = &(struct kernel_place){.name = launch->name},
        .related = {{arg->created ? "the buffer created" : NULL, arg->created}},
    });
    if (!why->length && settings_get()->on_fault != ON_FAULT_CONTINUE)
        text_printf(why, "%s: %s", text_string(&title), text_string(&detail));
    text_free(&title);
    text_free(&detail);
}

void zones_report(const struct vendor_launch *launch, struct text *why)
{
    for (cl_uint i = 0; i < launch->arg_count; i++)
        for (size_t at = 0; launch->args[i].zones && at < 2 * (size_t)ZONE_BYTES; at++)
            if (launch->args[i].zones[at] != MARK) {
                report_mark(launch, i, at, why);
                break;
            }
}
