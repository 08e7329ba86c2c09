#include "runtime/memory/svm.h"

#include <inttypes.h>
#include <string.h>

#include "cpu/shadow/contents.h"
#include "runtime/core/api.h"
#include "runtime/memory/mem.h"

enum { MAX_ALIGNMENT = 4096 };

static void destroy_block(struct object *object)
{
    struct svm_block *block = (struct svm_block *)object;
    contents_remove(block->storage.data);
    storage_free(&block->storage);
}

static const struct object_type block_type = {.noun = "SVM allocation", .destroy = destroy_block};

/* How many of the context's allocations start at or below `pointer`. Needs the context's lock. */
static size_t count_up_to(const struct context *context, const void *pointer)
{
    size_t low = 0, high = context->svm_blocks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)context->svm_blocks.items[middle]->storage.data <= (uintptr_t)pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static size_t offset_in(const struct svm_block *block, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)block->storage.data;
}

struct svm_block *svm_acquire(struct context *context, const void *pointer)
{
    object_lock(context);
    size_t count = count_up_to(context, pointer);
    struct svm_block *block = count ? context->svm_blocks.items[count - 1] : NULL;
    block = block && offset_in(block, pointer) <= block->size_bytes ? object_hold(block) : NULL;
    object_unlock(context);
    return block;
}

cl_int svm_check_range(const struct svm_block *block, const void *pointer, size_t size_bytes,
                       cl_int code)
{
    if (block && size_bytes > block->size_bytes - offset_in(block, pointer))
        return refuse(code, "%zu bytes at offset %zu do not fit in an SVM allocation of %zu bytes",
                      size_bytes, offset_in(block, pointer), block->size_bytes);
    return CL_SUCCESS;
}

static bool add_block(struct context *context, struct svm_block *block)
{
    object_lock(context);
    size_t index = count_up_to(context, block->storage.data);
    bool is_added = ARRAY_PUSH(&context->svm_blocks, block);
    if (is_added) {
        struct svm_block **place = &context->svm_blocks.items[index];
        memmove((void *)(place + 1), (void *)place,
                (context->svm_blocks.count - 1 - index) * sizeof(struct svm_block *));
        *place = object_hold(block);
    }
    object_unlock(context);
    return is_added;
}

cl_int api_svm_free(struct context *context, void *pointer)
{
    SCOPED struct svm_block *block = NULL;
    object_lock(context);
    size_t count = count_up_to(context, pointer);
    if (count && context->svm_blocks.items[count - 1]->storage.data == pointer) {
        struct svm_block **place = &context->svm_blocks.items[count - 1];
        block = *place;
        memmove((void *)place, (void *)(place + 1),
                (context->svm_blocks.count - count) * sizeof(struct svm_block *));
        context->svm_blocks.count--;
    }
    object_unlock(context);
    if (block || !pointer)
        return CL_SUCCESS;
    return refuse(CL_INVALID_VALUE, "%p is not the start of a live SVM allocation of this context",
                  pointer);
}

static cl_int check_allocation(cl_svm_mem_flags flags, size_t size_bytes, cl_uint alignment)
{
    if (flags & CL_MEM_SVM_ATOMICS)
        return refuse(CL_INVALID_VALUE, "Belay does not offer CL_MEM_SVM_ATOMICS");
    if (flags & ~(cl_bitfield)(MEM_KERNEL_ACCESS | CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return refuse(CL_INVALID_VALUE, "flags 0x%" PRIX64 " have bits that are not for SVM",
                      flags);
    if (!size_bytes || !device_may_allocate(size_bytes))
        return refuse(CL_INVALID_VALUE,
                      "the size, %zu, must be from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE, %" PRIu64,
                      size_bytes, device_max_alloc_bytes());
    if ((alignment & (alignment - 1)) || alignment > MAX_ALIGNMENT)
        return refuse(CL_INVALID_VALUE, "the alignment, %u, is not a power of two up to %d",
                      alignment, MAX_ALIGNMENT);
    return mem_check_flags(flags & MEM_KERNEL_ACCESS);
}

cl_int api_svm_alloc(struct context *context, cl_svm_mem_flags flags, size_t size_bytes,
                     cl_uint alignment, void **out)
{
    cl_int err = check_allocation(flags, size_bytes, alignment);
    if (err)
        return err;
    SCOPED struct svm_block *block = object_create_hidden(&block_type, sizeof *block);
    if (!block || !storage_allocate(&block->storage, size_bytes, alignment, false))
        return refuse_no_memory();
    block->size_bytes = size_bytes;
    block->is_read_only = flags & CL_MEM_READ_ONLY;
    block->created = callsite_current();
    /* The host may write a fine-grained allocation at any time. */
    if (!(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        contents_add(block->storage.data, size_bytes, false);
    *out = block->storage.data;
    return add_block(context, block) ? CL_SUCCESS : refuse_no_memory();
}
