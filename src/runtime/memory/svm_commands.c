/* Commands on shared virtual memory. */
#include "runtime/core/api.h"
#include "runtime/memory/host_view.h"
#include "runtime/memory/svm.h"
#include "runtime/memory/transfer.h"

/* Finds the allocation that holds a range. The caller drops `*out` whatever the result. */
static cl_int locate(const struct queue *queue, const void *pointer, size_t size_bytes,
                     bool may_be_host, struct svm_block **out)
{
    if (!pointer)
        return refuse(CL_INVALID_VALUE, "the pointer is NULL");
    *out = svm_acquire(queue->context, pointer);
    if (!*out && !may_be_host)
        return refuse(CL_INVALID_VALUE, "%p is not in a live SVM allocation of this context",
                      pointer);
    return svm_check_range(*out, pointer, size_bytes, CL_INVALID_VALUE);
}

cl_int api_enqueue_svm_memcpy(struct queue *queue, void *to, const void *from, size_t size_bytes,
                              struct sync sync)
{
    SCOPED struct svm_block *target = NULL;
    SCOPED struct svm_block *source = NULL;
    cl_int err = locate(queue, to, size_bytes, true, &target);
    if (!err)
        err = locate(queue, from, size_bytes, true, &source);
    if (err)
        return err;
    struct transfer_box box = box_of_bytes(size_bytes);
    if (box_overlaps(box_of_range((uintptr_t)to, size_bytes),
                     box_of_range((uintptr_t)from, size_bytes)))
        return refuse(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return transfer_enqueue_copy(queue, CL_COMMAND_SVM_MEMCPY, box, place_at(to, target),
                                 place_at(from, source), sync);
}

cl_int api_enqueue_svm_mem_fill(struct queue *queue, void *pointer, const void *pattern_bytes,
                                size_t pattern_size, size_t size_bytes, struct sync sync)
{
    SCOPED struct svm_block *block = NULL;
    struct pattern pattern = {pattern_bytes, pattern_size};
    cl_int err = locate(queue, pointer, size_bytes, false, &block);
    if (!err)
        err = transfer_check_pattern(pattern, (uintptr_t)pointer, size_bytes);
    if (err)
        return err;
    return transfer_enqueue_fill(queue, CL_COMMAND_SVM_MEMFILL, box_of_bytes(size_bytes),
                                 place_at(pointer, block), pattern, sync);
}

static cl_int enqueue_view(struct queue *queue, cl_command_type type, const void *pointer,
                           size_t size_bytes, cl_map_flags flags, struct sync sync)
{
    SCOPED struct svm_block *block = NULL;
    cl_int err = locate(queue, pointer, size_bytes, false, &block);
    if (err)
        return err;
    void *uses[] = {block};
    struct command_request request = {.type = type, .uses = uses, .use_count = COUNT(uses)};
    return view_enqueue(queue, request, NULL, box_of_range((uintptr_t)pointer, size_bytes), flags,
                        sync);
}

cl_int api_enqueue_svm_map(struct queue *queue, cl_map_flags flags, void *pointer,
                           size_t size_bytes, struct sync sync)
{
    cl_int err =
        size_bytes ? mem_check_map_flags(flags) : refuse(CL_INVALID_VALUE, "the size is 0");
    return err ? err : enqueue_view(queue, CL_COMMAND_SVM_MAP, pointer, size_bytes, flags, sync);
}

cl_int api_enqueue_svm_unmap(struct queue *queue, void *pointer, struct sync sync)
{
    return enqueue_view(queue, CL_COMMAND_SVM_UNMAP, pointer, 0, 0, sync);
}

cl_int api_enqueue_svm_migrate_mem(struct queue *queue, cl_uint count, const void **pointers,
                                   const size_t *sizes, cl_mem_migration_flags flags,
                                   struct sync sync)
{
    if (!count || !pointers)
        return refuse(CL_INVALID_VALUE, "the list of pointers is NULL or empty");
    cl_int err = mem_check_migration_flags(flags);
    for (cl_uint i = 0; !err && i < count; i++) {
        SCOPED struct svm_block *block = NULL;
        err = locate(queue, pointers[i], sizes ? sizes[i] : 0, false, &block);
    }
    struct command_request request = {.type = CL_COMMAND_SVM_MIGRATE_MEM};
    return err ? err : command_enqueue(queue, &request, sync);
}

/* ---- clEnqueueSVMFree ---- */

struct freeing {
    struct queue *queue;
    cl_uint count;
    void **pointers;
    svm_free_callback callback;
    void *user_data;
};

static void free_all(void *payload)
{
    struct freeing *freeing = payload;
    if (freeing->callback)
        freeing->callback(object_handle(freeing->queue), freeing->count, freeing->pointers,
                          freeing->user_data);
    for (cl_uint i = 0; !freeing->callback && i < freeing->count; i++)
        api_svm_free(freeing->queue->context, freeing->pointers[i]);
}

static void discard_freeing(void *payload)
{
    free((void *)((struct freeing *)payload)->pointers);
}

cl_int api_enqueue_svm_free(struct queue *queue, cl_uint count, void **pointers,
                            svm_free_callback callback, void *user_data, struct sync sync)
{
    static const struct action action = {.work = free_all, .discard = discard_freeing};
    if (!count != !pointers)
        return refuse(CL_INVALID_VALUE, "the list of pointers is %sNULL, but its length is %u",
                      pointers ? "not " : "", count);
    for (cl_uint i = 0; !callback && i < count; i++) {
        SCOPED struct svm_block *block = svm_acquire(queue->context, pointers[i]);
        if (pointers[i] && (!block || block->storage.data != pointers[i]))
            return refuse(CL_INVALID_VALUE, "pointer %u, %p, is not the start of an SVM allocation",
                          i, pointers[i]);
    }
    void **copy = (void **)alloc_copy((const void *)pointers, count * sizeof *pointers);
    if (!copy)
        return refuse_no_memory();
    struct freeing freeing = {queue, count, copy, callback, user_data};
    struct command_request request = {.type = CL_COMMAND_SVM_FREE,
                                      .action = &action,
                                      .payload = &freeing,
                                      .payload_bytes = sizeof freeing};
    return command_enqueue(queue, &request, sync);
}
