/* clEnqueueNativeKernel: a function of the application's as a command. */
#include <string.h>

#include "cpu/shadow/contents.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/memory/mem.h"
#include "runtime/queue/command.h"

struct native_call {
    native_kernel function;
    void *args; /* a copy, or NULL */
};

/* The application's block of arguments, and the buffers that it names. */
struct native_args {
    const void *block;
    size_t size_bytes;
    cl_uint mem_count;
    const cl_mem *mems;
    const void **places;
};

static void call_function(void *payload)
{
    struct native_call *call = payload;
    call->function(call->args);
}

static void discard_call(void *payload)
{
    free(((struct native_call *)payload)->args);
}

static cl_int check_args(const struct native_args *args)
{
    if (!args->block != !args->size_bytes || (!args->block && args->mem_count))
        return refuse(CL_INVALID_VALUE, "args must be NULL exactly when cb_args is 0, and then "
                                        "there can be no memory objects");
    if (!args->mem_count != !args->mems || !args->mem_count != !args->places)
        return refuse(CL_INVALID_VALUE, "mem_list and args_mem_loc must be NULL exactly when "
                                        "num_mem_objects is 0");
    return CL_SUCCESS;
}

/* Puts the address of buffer `index` in its place in `copy`. The caller drops `*out`. */
static cl_int bind_buffer(const struct queue *queue, const struct native_args *args, cl_uint index,
                          char *copy, void **out)
{
    size_t offset = (uintptr_t)args->places[index] - (uintptr_t)args->block;
    if (args->size_bytes < sizeof(void *) || offset > args->size_bytes - sizeof(void *))
        return refuse(CL_INVALID_VALUE, "entry %u of args_mem_loc is outside args", index);
    struct mem *mem = NULL;
    cl_int err = args->mems[index]
                     ? mem_acquire_in(queue->context, args->mems[index], MEM_BUFFER, &mem)
                     : CL_SUCCESS;
    *out = mem;
    void *address = mem ? mem->data : NULL;
    contents_give_up(address);
    memcpy(copy + offset, (const void *)&address, sizeof address);
    return err;
}

static cl_int enqueue_call(struct queue *queue, struct native_call call,
                           const struct native_args *args, struct sync sync)
{
    static const struct action action = {.work = call_function, .discard = discard_call};
    OWNED void **buffers = (void **)alloc_array(args->mem_count, sizeof(void *));
    call.args = args->block ? alloc_copy(args->block, args->size_bytes) : NULL;
    cl_int err = buffers && (call.args || !args->block) ? CL_SUCCESS : refuse_no_memory();
    for (cl_uint i = 0; !err && i < args->mem_count; i++)
        err = bind_buffer(queue, args, i, call.args, &buffers[i]);
    struct command_request request = {.type = CL_COMMAND_NATIVE_KERNEL,
                                      .action = &action,
                                      .payload = &call,
                                      .payload_bytes = sizeof call,
                                      .uses = buffers,
                                      .use_count = args->mem_count};
    if (err)
        discard_call(&call);
    else
        err = command_enqueue(queue, &request, sync);
    for (cl_uint i = 0; buffers && i < args->mem_count; i++)
        object_drop(buffers[i]);
    return err;
}

cl_int api_enqueue_native_kernel(struct queue *queue, native_kernel function, void *block,
                                 size_t size_bytes, cl_uint mem_count, const cl_mem *mems,
                                 const void **places, struct sync sync)
{
    struct native_args args = {block, size_bytes, mem_count, mems, places};
    cl_int err = function ? check_args(&args) : refuse(CL_INVALID_VALUE, "user_func is NULL");
    if (!err)
        err = imitated_check_bits(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_NATIVE_KERNEL,
                                  CL_INVALID_OPERATION, "native kernels");
    return err ? err : enqueue_call(queue, (struct native_call){function, NULL}, &args, sync);
}
