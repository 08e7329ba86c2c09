/* Enqueueing a kernel: checking its range, and turning its arguments into a launch. */
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "cpu/deferred.h"
#include "program/limits.h"
#include "report/session.h"
#include "runtime/core/api.h"
#include "runtime/memory/mem.h"
#include "runtime/memory/svm.h"
#include "runtime/program/imitated_kernels.h"
#include "runtime/program/kernel.h"
#include "runtime/program/launch_capture.h"
#include "runtime/queue/command.h"

/* ---- The range ---- */

struct range {
    cl_uint work_dim;
    const size_t *offset, *global, *local;
};

static cl_int read_global_size(struct range range, struct launch_request *request)
{
    if (range.work_dim < 1 || range.work_dim > 3)
        return refuse(CL_INVALID_WORK_DIMENSION, "work_dim is %u, but must be 1, 2 or 3",
                      range.work_dim);
    request->work_dim = range.work_dim;
    uint64_t items = 1;
    for (unsigned i = 0; i < 3; i++) {
        bool is_used = i < range.work_dim;
        uint64_t given = is_used && range.global ? range.global[i] : 0;
        uint64_t size = request->global_size[i] = is_used ? given : 1;
        uint64_t offset = request->global_offset[i] = is_used && range.offset ? range.offset[i] : 0;
        if (offset > SIZE_MAX - size)
            return refuse(CL_INVALID_GLOBAL_OFFSET,
                          "global offset %" PRIu64 " plus global size %" PRIu64
                          " does not fit in a size_t",
                          offset, size);
        if (__builtin_mul_overflow(items, size, &items))
            return refuse(CL_INVALID_GLOBAL_WORK_SIZE,
                          "the number of work-items does not fit in a size_t");
    }
    return CL_SUCCESS;
}

static bool is_empty(const struct launch_request *request)
{
    return !request->global_size[0] || !request->global_size[1] || !request->global_size[2];
}

static cl_int check_local_size(const struct launch_request *request)
{
    const uint64_t *local = request->local_size, *global = request->global_size;
    for (unsigned i = 0; i < 3; i++) {
        if (!local[i])
            return refuse(CL_INVALID_WORK_GROUP_SIZE, "the local size is 0 in dimension %u", i);
        if (local[i] > LIMIT_WORK_GROUP_ITEMS)
            return refuse(CL_INVALID_WORK_ITEM_SIZE,
                          "local size %" PRIu64 " is more than the device's limit, %d", local[i],
                          LIMIT_WORK_GROUP_ITEMS);
    }
    if (local[0] * local[1] * local[2] > LIMIT_WORK_GROUP_ITEMS)
        return refuse(CL_INVALID_WORK_GROUP_SIZE,
                      "a work-group of %" PRIu64 " work-items is more than the device's limit, %d",
                      local[0] * local[1] * local[2], LIMIT_WORK_GROUP_ITEMS);
    for (unsigned i = 0; i < 3 && !request->kernel->allows_non_uniform_groups; i++)
        if (local[i] > 1 && global[i] % local[i])
            return refuse(CL_INVALID_WORK_GROUP_SIZE,
                          "local size %" PRIu64 " does not divide global size %" PRIu64
                          " in dimension %u",
                          local[i], global[i], i);
    return CL_SUCCESS;
}

static cl_int read_local_size(struct range range, struct launch_request *request)
{
    const uint64_t *required = request->kernel->required_local_size;
    if (!range.local && !required[0])
        return CL_SUCCESS;
    uint64_t *local = request->local_size;
    for (unsigned i = 0; i < 3; i++) {
        const uint64_t *given = range.local ? range.local : required;
        local[i] = i < range.work_dim ? given[i] : 1;
    }
    if (required[0] && memcmp(local, required, sizeof request->local_size) != 0)
        return refuse(CL_INVALID_WORK_GROUP_SIZE,
                      "the local size is (%" PRIu64 ",%" PRIu64 ",%" PRIu64
                      "), but kernel '%s' requires (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")",
                      local[0], local[1], local[2], request->kernel->name, required[0], required[1],
                      required[2]);
    cl_int err = imitated_check_local_size(request);
    return err ? err : check_local_size(request);
}

/* ---- The arguments ---- */

/* A kernel's arguments at one moment, and the objects that they name. It is one block of memory,
 * which for most kernels is `small`. */
struct snapshot {
    struct argument *arguments;
    struct launch_arg *args;
    const void **svm_pointers;
    struct launch_memory *indirect;
    void **held;
    char *values;
    size_t svm_pointer_count, held_count;
    uint64_t local_bytes;
    char *block;
    _Alignas(uint64_t) char small[3072];
};

static void *carve(char **rest, size_t count, size_t item_bytes)
{
    void *part = *rest;
    *rest += count * item_bytes;
    return part;
}

/* Needs the kernel's lock. */
static bool copy_state(struct snapshot *snapshot, const struct kernel *kernel)
{
    size_t count = kernel->info->arg_count, pointers = kernel->svm_pointer_count;
    size_t size_bytes = count * (sizeof(struct argument) + sizeof(struct launch_arg)) +
                        pointers * (sizeof(void *) + sizeof(struct launch_memory)) +
                        (count + pointers + 1) * sizeof(void *) + kernel->value_bytes;
    char *rest = size_bytes > sizeof snapshot->small ? alloc_zeroed(size_bytes) : snapshot->small;
    if (!rest)
        return false;
    snapshot->block = rest;
    snapshot->arguments = carve(&rest, count, sizeof(struct argument));
    snapshot->args = carve(&rest, count, sizeof(struct launch_arg));
    snapshot->svm_pointers = (const void **)carve(&rest, pointers, sizeof(void *));
    snapshot->indirect = carve(&rest, pointers, sizeof(struct launch_memory));
    snapshot->held = (void **)carve(&rest, count + pointers + 1, sizeof(void *));
    snapshot->values = rest;
    snapshot->svm_pointer_count = pointers;
    snapshot->held_count = 0;
    memcpy(snapshot->arguments, kernel->arguments, count * sizeof(struct argument));
    memcpy(snapshot->values, kernel->values, kernel->value_bytes);
    for (size_t i = 0; i < pointers; i++)
        snapshot->svm_pointers[i] = kernel->svm_pointers[i];
    return true;
}

static void drop_snapshot(struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->held_count; i++)
        object_drop(snapshot->held[i]);
    if (snapshot->block != snapshot->small)
        free(snapshot->block);
}

static bool bind_svm(struct snapshot *snapshot, struct context *context, const void *pointer,
                     struct launch_memory *out)
{
    struct svm_block *block = pointer ? svm_acquire(context, pointer) : NULL;
    if (!block)
        return false;
    snapshot->held[snapshot->held_count++] = block;
    *out = (struct launch_memory){block->storage.data,
                                  block->size_bytes,
                                  block->is_read_only,
                                  block->created,
                                  .is_fine_grained = block->is_fine_grained,
                                  .is_write_only = block->is_write_only};
    return true;
}

static bool bind_mem(struct snapshot *snapshot, const struct argument *argument,
                     struct launch_arg *out)
{
    struct mem *mem = object_acquire(&mem_type, argument->pointer);
    snapshot->held[snapshot->held_count++] = mem;
    if (!mem || mem->object.serial != argument->number)
        return false;
    out->memory = (struct launch_memory){mem->data, mem->size_bytes, mem->flags & CL_MEM_READ_ONLY,
                                         .created = mem->created,
                                         .is_write_only = mem->flags & CL_MEM_WRITE_ONLY};
    const struct image_layout *layout = &mem->image;
    out->image[IMAGE_FORMAT] =
        layout->format.image_channel_order << 16 | layout->format.image_channel_data_type;
    out->image[IMAGE_WIDTH] = layout->extent[0];
    out->image[IMAGE_HEIGHT] = layout->extent[1];
    out->image[IMAGE_DEPTH] = layout->extent[2];
    out->image[IMAGE_ROW_PITCH] = layout->row_pitch;
    out->image[IMAGE_SLICE_PITCH] = layout->slice_pitch;
    return true;
}

/* NULL, or what is wrong with the argument. */
static const char *bind_argument(struct snapshot *snapshot, const struct kernel *kernel,
                                 unsigned index)
{
    const struct argument *argument = &snapshot->arguments[index];
    struct launch_arg *out = &snapshot->args[index];
    enum arg_class arg_class = kernel->info->args[index].arg_class;
    *out = (struct launch_arg){0};
    if (argument->binding == BOUND_TO_NOTHING)
        return "was never set";
    if (arg_class == ARG_VALUE)
        out->value = snapshot->values + argument->number;
    else if (arg_class == ARG_LOCAL)
        out->local_bytes = argument->number;
    else if (arg_class == ARG_SAMPLER)
        out->sampler = (uint32_t)argument->number;
    if (!argument->pointer)
        return NULL;
    if (argument->binding == BOUND_TO_MEM)
        return bind_mem(snapshot, argument, out) ? NULL : "has been released since it was set";
    if (!bind_svm(snapshot, kernel->context, argument->pointer, &out->memory))
        return "points to SVM that has been freed since it was set";
    out->offset_bytes = (uintptr_t)argument->pointer - (uintptr_t)out->memory.base;
    return NULL;
}

static cl_int bind_all(struct snapshot *snapshot, const struct kernel *kernel,
                       struct launch_request *request)
{
    const struct kernel_info *info = request->kernel;
    for (unsigned i = 0; i < info->arg_count; i++) {
        const char *problem = bind_argument(snapshot, kernel, i);
        if (problem)
            return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of kernel '%s', '%s', %s", i,
                          info->name, info->args[i].name, problem);
    }
    request->args = snapshot->args;
    cl_int err = imitated_check_resources(request, snapshot->local_bytes);
    if (err)
        return err;
    if (snapshot->local_bytes > LIMIT_LOCAL_BYTES)
        return refuse(CL_OUT_OF_RESOURCES,
                      "kernel '%s' needs %" PRIu64 " bytes of local memory, but the device has %d",
                      info->name, snapshot->local_bytes, LIMIT_LOCAL_BYTES);
    request->indirect = snapshot->indirect;
    /* An allocation that has been freed is left out. That is an error only if the kernel goes on to
     * access it, which its checks then report. */
    for (size_t i = 0; i < snapshot->svm_pointer_count; i++)
        request->indirect_count += bind_svm(snapshot, kernel->context, snapshot->svm_pointers[i],
                                            &snapshot->indirect[request->indirect_count]);
    return CL_SUCCESS;
}

/* ---- The command ---- */

/* A deferred one has no launch until it starts, nor then if there is no code for it. */
struct payload {
    struct launch *launch;
    struct deferred *deferred;
    struct launch_capture *capture; /* may be NULL */
};

static unsigned start(void *data)
{
    struct payload *payload = data;
    if (!payload->deferred)
        return UINT_MAX;
    payload->launch = deferred_start(payload->deferred);
    return payload->launch ? launch_parallelism(payload->launch) : 1;
}

static void work(void *data)
{
    const struct payload *payload = data;
    if (!payload->launch)
        return;
    launch_capture_take_inputs(payload->capture, payload->launch);
    launch_work(payload->launch);
}

static void time_out(void *data)
{
    const struct payload *payload = data;
    if (payload->launch)
        launch_time_out(payload->launch);
}

static bool finish(void *data, struct text *why)
{
    const struct payload *payload = data;
    if (!payload->launch)
        deferred_report_failure(payload->deferred, why);
    return payload->launch && launch_finish(payload->launch, why);
}

static void discard(void *data)
{
    const struct payload *payload = data;
    launch_destroy(payload->launch);
    deferred_destroy(payload->deferred);
    launch_capture_destroy(payload->capture);
    session_count_unfinished(UNFINISHED_LAUNCHES, -1);
}

static cl_int enqueue_launch(struct queue *queue, cl_command_type type,
                             struct launch_request *request, const struct snapshot *snapshot,
                             struct sync sync)
{
    static const struct action action = {work, time_out, finish, discard, start};
    request->enqueued = callsite_current();
    struct choice choice;
    executable_choose(request, &choice);
    struct payload payload = {.capture = launch_capture_create(request, snapshot->arguments)};
    struct gate *gate = NULL;
    if (choice.coming)
        payload.deferred = deferred_create(request, &choice, &gate);
    else if (choice.code)
        payload.launch = launch_create(request, choice.code);
    if (!payload.launch && !payload.deferred) {
        launch_capture_destroy(payload.capture);
        return refuse_no_memory();
    }
    session_count_unfinished(UNFINISHED_LAUNCHES, 1);
    struct command_request command = {
        .type = type,
        .action = &action,
        .payload = &payload,
        .payload_bytes = sizeof payload,
        .uses = snapshot->held,
        .use_count = snapshot->held_count,
        .gate = gate,
        .parallelism = payload.launch ? launch_parallelism(payload.launch) : UINT_MAX,
        .is_brief = payload.launch && !payload.capture && launch_is_brief(payload.launch)};
    return command_enqueue(queue, &command, sync);
}

static cl_int enqueue_kernel(struct queue *queue, const struct kernel *kernel, cl_command_type type,
                             struct range range, struct sync sync)
{
    const struct kernel_on_device *version = kernel_find_version(kernel, queue->device);
    if (!version)
        return refuse(CL_INVALID_PROGRAM_EXECUTABLE,
                      "the kernel's program was not built for the queue's device");
    struct snapshot snapshot;
    object_lock(kernel);
    bool is_copied = copy_state(&snapshot, kernel);
    snapshot.local_bytes = kernel_local_bytes(kernel, version->info);
    object_unlock(kernel);
    if (!is_copied)
        return refuse_no_memory();
    snapshot.held[snapshot.held_count++] = object_hold(version->code);
    struct launch_request request = {.executable = version->code->executable,
                                     .kernel = version->info};
    cl_int err = bind_all(&snapshot, kernel, &request);
    if (!err)
        err = read_global_size(range, &request);
    /* Since OpenCL 2.1 an empty range is no error, but a command that does nothing. */
    if (!err && is_empty(&request)) {
        err = command_enqueue(queue, &(struct command_request){.type = type}, sync);
    } else if (!err) {
        err = read_local_size(range, &request);
        if (!err)
            err = enqueue_launch(queue, type, &request, &snapshot, sync);
    }
    drop_snapshot(&snapshot);
    return err;
}

cl_int api_enqueue_ndrange_kernel(struct queue *queue, struct kernel *kernel, cl_uint work_dim,
                                  const size_t *offset, const size_t *global, const size_t *local,
                                  struct sync sync)
{
    return enqueue_kernel(queue, kernel, CL_COMMAND_NDRANGE_KERNEL,
                          (struct range){work_dim, offset, global, local}, sync);
}

cl_int api_enqueue_task(struct queue *queue, struct kernel *kernel, struct sync sync)
{
    static const size_t one = 1;
    return enqueue_kernel(queue, kernel, CL_COMMAND_TASK, (struct range){1, NULL, &one, &one},
                          sync);
}
