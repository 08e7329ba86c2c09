/* Memory objects: what buffers and images have in common. */
#ifndef BELAY_RUNTIME_MEMORY_MEM_H
#define BELAY_RUNTIME_MEMORY_MEM_H

#include "base/map.h"
#include "report/callsite.h"
#include "runtime/device/context.h"
#include "runtime/memory/storage.h"

enum {
    MEM_KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    MEM_HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    MEM_HOST_PTR_USE = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* Every type of image is a box: the layers of an array lie along the third axis. */
struct image_layout {
    cl_image_format format;
    size_t pixel_bytes;
    size_t extent[3]; /* 1 along unused axes */
    size_t row_pitch, slice_pitch;
};

struct mem {
    struct object object;
    struct context *context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    struct property_list properties;
    const struct callsite *created;
    char *data;
    size_t size_bytes;
    void *host_ptr;         /* `data` under CL_MEM_USE_HOST_PTR, and NULL otherwise */
    size_t counted_bytes;   /* against an imitated device's memory */
    struct storage storage; /* if it has its own */
    struct mem *parent;     /* whose storage it shares, if any */
    size_t offset_bytes;    /* of a sub-buffer in its parent */
    struct svm_block *svm;  /* that `host_ptr` points into, if any */
    struct image_layout image;

    /* Under the object's lock: */
    struct map mappings; /* pointer -> how many times it is mapped */
    cl_uint map_count;
};

extern const struct object_type mem_type;

enum mem_class { MEM_ANY, MEM_BUFFER, MEM_IMAGE };

/* Looks up a memory object of that class, and in that context unless it is NULL. The caller drops
 * `*out` whatever the result. */
cl_int mem_acquire_in(const struct context *context, cl_mem handle, enum mem_class wanted,
                      struct mem **out);

/* Starts an object, checking what does not depend on its type. The caller drops `*out` whatever the
 * result. */
cl_int mem_create(struct context *context, const cl_mem_properties *properties, cl_mem_flags flags,
                  const void *host_ptr, struct mem **out);
/* Gives it `size_bytes` of memory: the application's under CL_MEM_USE_HOST_PTR. It copies nothing.
 */
cl_int mem_give_memory(struct mem *mem, void *host_ptr);
/* Like mem_create(), for a view of `parent` from that offset. It inherits the parent's flags. */
cl_int mem_create_view(struct mem *parent, const cl_mem_properties *properties, cl_mem_flags flags,
                       size_t offset_bytes, struct mem **out);

/* The object that owns the memory. */
const struct mem *mem_root(const struct mem *mem);

cl_int mem_check_flags(cl_mem_flags flags);
cl_int mem_check_migration_flags(cl_mem_migration_flags flags);
cl_int mem_check_map_flags(cl_map_flags flags);
cl_int mem_check_host_access(const struct mem *mem, bool is_read, bool is_written);
/* For a read into `host`, or a write from it. */
cl_int mem_check_exchange(const struct mem *mem, bool is_read, const void *host);
/* That a range lies in the buffer. `role` is such as "source buffer". */
cl_int mem_check_range(const struct mem *mem, const char *role, size_t offset, size_t size_bytes);

#endif
