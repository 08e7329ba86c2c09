#include <time.h>

#include "base/clock.h"
#include "guard/mirror/copy.h"
#include "guard/objects/query.h"
#include "launch/objects.h"

/* Of all pending copies together. Past the first, a launch waits for its inputs if it may, which
 * lets the earlier ones end. Past the second it is not copied. */
#define PILE_BYTES (UINT64_C(256) << 20)
#define MOST_PENDING_BYTES (4 * VALUE_MOST_BYTES)

/* Earlier commands may be waiting for the host in a way that the guard cannot see, as a native
 * kernel can. So a wait has a limit, which shrinks each time that it is reached. */
static const uint64_t most_patience_ns = 8000000000, least_patience_ns = 1000000;
static const uint64_t first_nap_ns = 20000, longest_nap_ns = 1000000;

static _Atomic uint64_t pending_bytes, patience_ns = 8000000000;

/* ---- One argument ---- */

static cl_int extend(struct launch_copy *copy, struct vendor_launch *launch, cl_int status,
                     const cl_event *event)
{
    if (launch_extend(launch, status, event))
        return status;
    DRIVER_RELEASE(Event, copy->last_read);
    vendor->clRetainEvent(copy->last_read = *event);
    return CL_SUCCESS;
}

static cl_int read_buffer(struct launch_copy *copy, struct vendor_launch *launch, cl_mem buffer,
                          size_t size_bytes, char *to)
{
    cl_event event;
    cl_int status = vendor->clEnqueueReadBuffer(launch->queue, buffer, CL_FALSE, 0, size_bytes, to,
                                                launch->wait_count, launch->waits, &event);
    return extend(copy, launch, status, &event);
}

/* For an object that the host may not read. */
static cl_int read_through_buffer(struct launch_copy *copy, struct vendor_launch *launch,
                                  const struct guarded_mem *mem, char *to)
{
    static const size_t origin[3];
    cl_int status;
    cl_event event;
    cl_mem between =
        vendor->clCreateBuffer(mem->object.context->handle, 0, mem->size_bytes, NULL, &status);
    if (!between)
        return status;
    status = mem->image.type
                 ? vendor->clEnqueueCopyImageToBuffer(launch->queue, mem->object.handle, between,
                                                      origin, mem->image.size, 0,
                                                      launch->wait_count, launch->waits, &event)
                 : vendor->clEnqueueCopyBuffer(launch->queue, mem->object.handle, between, 0, 0,
                                               mem->size_bytes, launch->wait_count, launch->waits,
                                               &event);
    if (!extend(copy, launch, status, &event))
        status = read_buffer(copy, launch, between, mem->size_bytes, to);
    vendor->clReleaseMemObject(between);
    return status;
}

static cl_int read_argument(struct launch_copy *copy, struct vendor_launch *launch, size_t index,
                            char *block)
{
    static const size_t origin[3];
    const struct value_arg *arg = &copy->value->args[index];
    const struct guarded_mem *mem = arg->is_svm ? NULL : copy->mems[index];
    char *to = block + arg->offset;
    if (mem && mem->object.context &&
        (mem->flags | mem->root->flags) & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        return read_through_buffer(copy, launch, mem, to);
    if (mem && !mem->image.type)
        return read_buffer(copy, launch, mem->object.handle, arg->size_bytes, to);
    cl_event event;
    cl_int status = mem ? vendor->clEnqueueReadImage(launch->queue, mem->object.handle, CL_FALSE,
                                                     origin, mem->image.size, 0, 0, to,
                                                     launch->wait_count, launch->waits, &event)
                        : vendor->clEnqueueSVMMemcpy(launch->queue, CL_FALSE, to,
                                                     (const void *)arg->start, arg->size_bytes,
                                                     launch->wait_count, launch->waits, &event);
    return extend(copy, launch, status, &event);
}

/* ---- Memory to read into ---- */

enum { PINNED_ALIGNMENT = 64 };

static bool needs_pinning(const struct launch_copy *copy, const struct vendor_launch *launch)
{
    return copy->is_gated ||
           ((!copy->may_wait || guard.unset_user_events || guard.may_miss_user_events) &&
            driver_is_gpu(launch->device));
}

/* Enough for the inputs and the outputs. It is mapped on a queue that has nothing to wait for. */
static bool pin(struct launch_copy *copy, const struct vendor_launch *launch)
{
    const struct launch_value *value = copy->value;
    struct pinned_memory *pinned = &copy->pinned;
    size_t size_bytes = 0;
    for (size_t i = 0; i < value->blocks.count; i++)
        size_bytes += ROUND_UP(value->blocks.items[i].size_bytes, PINNED_ALIGNMENT) *
                      (value_may_write_block(value, i + 1) ? 2 : 1);
    if (!size_bytes)
        return true;
    cl_context context =
        QUERY(cl_context, NULL, vendor->clGetCommandQueueInfo, launch->queue, CL_QUEUE_CONTEXT);
    pinned->queue = vendor->clCreateCommandQueue(context, launch->device, 0, NULL);
    pinned->buffer = vendor->clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size_bytes, NULL, NULL);
    if (pinned->queue && pinned->buffer)
        pinned->mapped = vendor->clEnqueueMapBuffer(pinned->queue, pinned->buffer, CL_TRUE,
                                                    CL_MAP_READ | CL_MAP_WRITE, 0, size_bytes, 0,
                                                    NULL, NULL, NULL);
    return pinned->mapped;
}

static void unpin(struct launch_copy *copy)
{
    struct pinned_memory *pinned = &copy->pinned;
    if (pinned->mapped) {
        ARRAY_FOR_EACH(block, &copy->value->blocks)
            block->bytes = NULL;
        vendor->clEnqueueUnmapMemObject(pinned->queue, pinned->buffer, pinned->mapped, 0, NULL,
                                        NULL);
    }
    DRIVER_RELEASE(MemObject, pinned->buffer);
    DRIVER_RELEASE(CommandQueue, pinned->queue);
}

/* NULL past the limit on all copies, or if memory runs out. */
static char *allocate(struct launch_copy *copy, uint64_t size_bytes)
{
    struct pinned_memory *pinned = &copy->pinned;
    copy->counted_bytes += size_bytes;
    if ((pending_bytes += size_bytes) > MOST_PENDING_BYTES)
        return NULL;
    if (!pinned->mapped)
        return alloc_zeroed(size_bytes);
    char *bytes = pinned->mapped + pinned->used_bytes;
    pinned->used_bytes += ROUND_UP(size_bytes, PINNED_ALIGNMENT);
    return bytes;
}

/* ---- A launch ---- */

bool reads_add_inputs(struct launch_copy *copy, struct vendor_launch *launch)
{
    struct launch_value *value = copy->value;
    if (pending_bytes > MOST_PENDING_BYTES || (needs_pinning(copy, launch) && !pin(copy, launch)))
        return false;
    ARRAY_FOR_EACH(block, &value->blocks)
        if (!(block->bytes = allocate(copy, block->size_bytes)))
            return false;
    for (size_t i = 0; i < value->arg_count; i++)
        if (value->args[i].block && value_first_alias(value, i) == i &&
            read_argument(copy, launch, i, value_block_of(value, &value->args[i])->bytes))
            return false;
    return true;
}

/* All of a block is read, if the kernel may write any of it. */
bool reads_add_outputs(struct launch_copy *copy, struct vendor_launch *launch)
{
    const struct launch_value *value = copy->value;
    copy->outputs = (char **)alloc_array(value->blocks.count, sizeof(char *));
    for (size_t i = 0; copy->outputs && i < value->arg_count; i++) {
        uint64_t block = value->args[i].block;
        if (!block || value_first_alias(value, i) != i || !value_may_write_block(value, block))
            continue;
        char **output = &copy->outputs[block - 1];
        uint64_t size_bytes = value->blocks.items[block - 1].size_bytes;
        if (!*output)
            *output = allocate(copy, size_bytes);
        if (!*output || read_argument(copy, launch, i, *output))
            return false;
    }
    return copy->outputs;
}

static cl_int status_of(cl_event event)
{
    return event ? QUERY(cl_int, CL_INVALID_EVENT, vendor->clGetEventInfo, event,
                         CL_EVENT_COMMAND_EXECUTION_STATUS)
                 : CL_COMPLETE;
}

bool reads_have_ended(const struct launch_copy *copy)
{
    return status_of(copy->last_read) <= CL_COMPLETE;
}

bool reads_await(struct launch_copy *copy, const struct vendor_launch *launch)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;
    vendor->clFlush(launch->queue);
    for (uint64_t nap_ns = first_nap_ns; !reads_have_ended(copy);
         nap_ns = MIN(2 * nap_ns, longest_nap_ns)) {
        if (clock_now_ns() > deadline_ns) {
            patience_ns = MAX(patience_ns / 8, least_patience_ns);
            return false;
        }
        struct timespec nap = clock_timespec(nap_ns);
        nanosleep(&nap, NULL);
    }
    patience_ns = MIN(2 * patience_ns, most_patience_ns);
    return status_of(copy->last_read) == CL_COMPLETE;
}

bool reads_are_piling_up(void)
{
    return pending_bytes > PILE_BYTES;
}

void reads_free(struct launch_copy *copy)
{
    for (size_t i = 0; copy->outputs && !copy->pinned.mapped && i < copy->value->blocks.count; i++)
        free(copy->outputs[i]);
    unpin(copy);
    free((void *)copy->outputs);
    pending_bytes -= copy->counted_bytes;
    DRIVER_RELEASE(Event, copy->last_read);
}
