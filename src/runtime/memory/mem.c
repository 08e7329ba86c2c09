#include "runtime/memory/mem.h"

#include <inttypes.h>

#include "cpu/shadow/contents.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/memory/svm.h"

static void destroy_mem(struct object *object)
{
    struct mem *mem = (struct mem *)object;
    map_free(&mem->mappings);
    contents_remove(mem->storage.data);
    storage_free(&mem->storage);
    imitated_return_memory(mem->counted_bytes);
    object_drop(mem->svm);
    object_drop(mem->parent);
    object_drop(mem->context);
}

const struct object_type mem_type = {TAG_MEM, "memory object", CL_INVALID_MEM_OBJECT, destroy_mem};

cl_int mem_acquire_in(const struct context *context, cl_mem handle, enum mem_class wanted,
                      struct mem **out)
{
    struct mem *mem = *out = object_acquire(&mem_type, handle);
    if (!mem)
        return CL_INVALID_MEM_OBJECT;
    bool is_buffer = mem->type == CL_MEM_OBJECT_BUFFER;
    if (wanted == (is_buffer ? MEM_IMAGE : MEM_BUFFER))
        return refuse(CL_INVALID_MEM_OBJECT, "%p is %s", (void *)handle,
                      is_buffer ? "a buffer, not an image" : "an image, not a buffer");
    return context ? context_check_same(context, mem->context, is_buffer ? "buffer" : "image")
                   : CL_SUCCESS;
}

/* ---- Checks ---- */

static bool has_several_bits(cl_bitfield bits)
{
    return bits & (bits - 1);
}

cl_int mem_check_flags(cl_mem_flags flags)
{
    const cl_mem_flags known =
        MEM_KERNEL_ACCESS | MEM_HOST_ACCESS | MEM_HOST_PTR_USE | CL_MEM_KERNEL_READ_AND_WRITE;
    if (flags & ~known)
        return refuse(CL_INVALID_VALUE, "the flags have unknown bits, 0x%" PRIX64, flags & ~known);
    if (has_several_bits(flags & MEM_KERNEL_ACCESS))
        return refuse(CL_INVALID_VALUE, "CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and "
                                        "CL_MEM_WRITE_ONLY exclude each other");
    if (has_several_bits(flags & MEM_HOST_ACCESS))
        return refuse(CL_INVALID_VALUE, "CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY and "
                                        "CL_MEM_HOST_NO_ACCESS exclude each other");
    if ((flags & CL_MEM_USE_HOST_PTR) && has_several_bits(flags & MEM_HOST_PTR_USE))
        return refuse(CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and "
                                        "CL_MEM_COPY_HOST_PTR");
    return CL_SUCCESS;
}

cl_int mem_check_migration_flags(cl_mem_migration_flags flags)
{
    if (flags &
        ~(cl_bitfield)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return refuse(CL_INVALID_VALUE, "migration flags 0x%" PRIX64 " have unknown bits", flags);
    return CL_SUCCESS;
}

cl_int mem_check_map_flags(cl_map_flags flags)
{
    if (flags & ~(cl_bitfield)(CL_MAP_READ | CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
        return refuse(CL_INVALID_VALUE, "map flags 0x%" PRIX64 " have unknown bits", flags);
    if ((flags & CL_MAP_WRITE_INVALIDATE_REGION) && has_several_bits(flags))
        return refuse(CL_INVALID_VALUE,
                      "CL_MAP_WRITE_INVALIDATE_REGION excludes CL_MAP_READ and CL_MAP_WRITE");
    return CL_SUCCESS;
}

cl_int mem_check_host_access(const struct mem *mem, bool is_read, bool is_written)
{
    if ((is_read || is_written) && (mem->flags & CL_MEM_HOST_NO_ACCESS))
        return refuse(CL_INVALID_OPERATION, "the object was made with CL_MEM_HOST_NO_ACCESS");
    if (is_read && (mem->flags & CL_MEM_HOST_WRITE_ONLY))
        return refuse(CL_INVALID_OPERATION, "the host reads a CL_MEM_HOST_WRITE_ONLY object");
    if (is_written && (mem->flags & CL_MEM_HOST_READ_ONLY))
        return refuse(CL_INVALID_OPERATION, "the host writes a CL_MEM_HOST_READ_ONLY object");
    return CL_SUCCESS;
}

cl_int mem_check_exchange(const struct mem *mem, bool is_read, const void *host)
{
    return host ? mem_check_host_access(mem, is_read, !is_read)
                : refuse(CL_INVALID_VALUE, "the host pointer is NULL");
}

cl_int mem_check_range(const struct mem *mem, const char *role, size_t offset, size_t size_bytes)
{
    if (size_bytes > mem->size_bytes || offset > mem->size_bytes - size_bytes)
        return refuse(CL_INVALID_VALUE,
                      "%zu bytes at offset %zu do not fit in the %s, which holds %zu bytes",
                      size_bytes, offset, role, mem->size_bytes);
    return CL_SUCCESS;
}

/* ---- Creation ---- */

cl_int mem_create(struct context *context, const cl_mem_properties *properties, cl_mem_flags flags,
                  const void *host_ptr, struct mem **out)
{
    static const struct property_names none = {.invalid = CL_INVALID_PROPERTY};
    struct mem *mem = *out = object_create(&mem_type, sizeof *mem);
    if (!mem)
        return refuse_no_memory();
    mem->flags = flags;
    mem->context = object_hold(context);
    cl_int err = properties_read(properties, &none, &mem->properties);
    if (!err)
        err = mem_check_flags(flags);
    if (err)
        return err;
    bool needs_host_ptr = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (needs_host_ptr != (host_ptr != NULL))
        return refuse(CL_INVALID_HOST_PTR,
                      "host_ptr is %s CL_MEM_USE_HOST_PTR %s "
                      "CL_MEM_COPY_HOST_PTR",
                      host_ptr ? "given, but the flags have neither" : "NULL, but the flags have",
                      host_ptr ? "nor" : "or");
    mem->created = callsite_current();
    return CL_SUCCESS;
}

cl_int mem_give_memory(struct mem *mem, void *host_ptr)
{
    cl_int err = imitated_take_memory(mem->size_bytes);
    if (err)
        return err;
    mem->counted_bytes = mem->size_bytes;
    if (mem->flags & CL_MEM_USE_HOST_PTR) {
        mem->host_ptr = mem->data = host_ptr;
        mem->svm = svm_acquire(mem->context, host_ptr);
        bool is_buffer = mem->type == CL_MEM_OBJECT_BUFFER;
        return svm_check_range(mem->svm, host_ptr, mem->size_bytes,
                               is_buffer ? CL_INVALID_BUFFER_SIZE : CL_INVALID_IMAGE_SIZE);
    }
    if (!storage_allocate(&mem->storage, mem->size_bytes, 0, host_ptr != NULL))
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system has no %zu bytes to give%s",
                      mem->size_bytes, ulimit_clause().text);
    mem->data = mem->storage.data;
    contents_add(mem->data, mem->size_bytes, host_ptr != NULL);
    return CL_SUCCESS;
}

/* Whether `flags` allow a kind of access that the parent's do not. */
static bool is_wider(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags kernel = flags & MEM_KERNEL_ACCESS, host = flags & MEM_HOST_ACCESS;
    return (kernel && (parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) && !(kernel & parent)) ||
           (host && host != CL_MEM_HOST_NO_ACCESS && (parent & MEM_HOST_ACCESS) &&
            !(host & parent));
}

cl_int mem_create_view(struct mem *parent, const cl_mem_properties *properties, cl_mem_flags flags,
                       size_t offset_bytes, struct mem **out)
{
    if (flags & MEM_HOST_PTR_USE)
        return refuse(CL_INVALID_VALUE, "an object that shares another's memory inherits the "
                                        "CL_MEM_..._HOST_PTR flags, and cannot be given them");
    cl_int err = mem_create(parent->context, properties, flags, NULL, out);
    if (err)
        return err;
    struct mem *mem = *out;
    if (is_wider(mem->flags, parent->flags))
        return refuse(CL_INVALID_VALUE,
                      "flags 0x%" PRIX64 " allow access that the parent's, 0x%" PRIX64 ", forbid",
                      mem->flags, parent->flags);
    if (!(mem->flags & MEM_KERNEL_ACCESS))
        mem->flags |= parent->flags & MEM_KERNEL_ACCESS;
    if (!(mem->flags & MEM_HOST_ACCESS))
        mem->flags |= parent->flags & MEM_HOST_ACCESS;
    mem->flags |= parent->flags & MEM_HOST_PTR_USE;
    mem->parent = object_hold(parent);
    mem->offset_bytes = offset_bytes;
    mem->data = parent->data + offset_bytes;
    mem->host_ptr = parent->host_ptr ? mem->data : NULL;
    return CL_SUCCESS;
}

const struct mem *mem_root(const struct mem *mem)
{
    while (mem->parent)
        mem = mem->parent;
    return mem;
}

/* ---- Queries ---- */

static cl_int reply_map_count(const void *mem, struct reply reply)
{
    object_lock(mem);
    cl_uint count = ((const struct mem *)mem)->map_count;
    object_unlock(mem);
    return reply_uint(reply, count);
}

static cl_int reply_uses_svm(const void *mem, struct reply reply)
{
    return reply_uint(reply, mem_root(mem)->svm != NULL);
}

static const struct info_row mem_info[] = {
    {CL_MEM_TYPE, FIELD(struct mem, type)},
    {CL_MEM_FLAGS, FIELD(struct mem, flags)},
    {CL_MEM_SIZE, FIELD(struct mem, size_bytes)},
    {CL_MEM_HOST_PTR, FIELD(struct mem, host_ptr)},
    {CL_MEM_MAP_COUNT, .compute = reply_map_count},
    {CL_MEM_REFERENCE_COUNT, .compute = reply_reference_count},
    {CL_MEM_CONTEXT, HANDLE(struct mem, context)},
    {CL_MEM_ASSOCIATED_MEMOBJECT, HANDLE(struct mem, parent)},
    {CL_MEM_OFFSET, FIELD(struct mem, offset_bytes)},
    {CL_MEM_USES_SVM_POINTER, .compute = reply_uses_svm},
    {CL_MEM_PROPERTIES, PROPERTIES(struct mem, properties)},
};

cl_int api_get_mem_object_info(struct mem *mem, cl_uint name, struct reply reply)
{
    return info_answer(INFO_TABLE("memory object", mem_info), mem, name, reply);
}
