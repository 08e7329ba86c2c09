#include "runtime/memory/svm.h"

#include <inttypes.h>
#include <search.h>

#include "cpu/shadow/contents.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/memory/mem.h"

enum { MAX_ALIGNMENT = 4096 };

static void destroy_block(struct object *object)
{
    struct svm_block *block = (struct svm_block *)object;
    contents_remove(block->storage.data);
    storage_free(&block->storage);
    imitated_return_memory(block->size_bytes);
}

static const struct object_type block_type = {.noun = "SVM allocation", .destroy = destroy_block};

static size_t offset_in(const struct svm_block *block, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)block->storage.data;
}

/* Blocks are equal if they touch. So a block of no bytes finds the one that it is in or just past.
 */
static int compare_blocks(const void *first, const void *second)
{
    const struct svm_block *a = first, *b = second;
    if ((uintptr_t)a->storage.data < (uintptr_t)b->storage.data)
        return -(offset_in(a, b->storage.data) > a->size_bytes);
    return offset_in(b, a->storage.data) > b->size_bytes;
}

/* Needs the context's lock. */
static struct svm_block *find_block(const struct context *context, const void *pointer)
{
    struct svm_block key = {.storage.data = (char *)pointer};
    void **found = (void **)tfind(&key, &context->svm_blocks, compare_blocks);
    return found ? *found : NULL;
}

struct svm_block *svm_acquire(struct context *context, const void *pointer)
{
    object_lock(context);
    struct svm_block *block = object_hold(find_block(context, pointer));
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
    bool is_added = tsearch(block, &context->svm_blocks, compare_blocks) && object_hold(block);
    object_unlock(context);
    return is_added;
}

cl_int api_svm_free(struct context *context, void *pointer)
{
    object_lock(context);
    struct svm_block *block = find_block(context, pointer);
    bool is_start = block && block->storage.data == pointer;
    if (is_start)
        tdelete(block, &context->svm_blocks, compare_blocks);
    object_unlock(context);
    if (is_start)
        object_drop(block);
    if (is_start || !pointer)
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
    bool is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    if (imitated_check_bits(CL_DEVICE_SVM_CAPABILITIES,
                            is_fine ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                                    : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
                            CL_INVALID_VALUE, is_fine ? "fine-grained SVM" : "SVM"))
        return CL_INVALID_VALUE;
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
    err = block ? imitated_take_memory(size_bytes) : refuse_no_memory();
    if (err)
        return err;
    block->size_bytes = size_bytes;
    if (!storage_allocate(&block->storage, size_bytes, alignment, false))
        return refuse_no_memory();
    block->is_read_only = flags & CL_MEM_READ_ONLY;
    block->is_fine_grained = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
    block->is_write_only = flags & CL_MEM_WRITE_ONLY;
    block->created = callsite_current();
    /* The host may write a fine-grained allocation at any time. */
    if (!(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        contents_add(block->storage.data, size_bytes, false);
    *out = block->storage.data;
    return add_block(context, block) ? CL_SUCCESS : refuse_no_memory();
}
