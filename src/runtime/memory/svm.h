/* Shared virtual memory. Commands hold the allocations that they use, so clSVMFree never takes
 * memory from under one. */
#ifndef BELAY_RUNTIME_MEMORY_SVM_H
#define BELAY_RUNTIME_MEMORY_SVM_H

#include "report/callsite.h"
#include "runtime/device/context.h"
#include "runtime/memory/storage.h"

struct svm_block {
    struct object object;
    struct storage storage;
    size_t size_bytes;
    bool is_read_only, is_write_only, is_fine_grained;
    const struct callsite *created;
};

/* The allocation that `pointer` is in or just past, which the caller drops, or NULL. */
struct svm_block *svm_acquire(struct context *context, const void *pointer);

/* Refuses with `code` if a range that starts in `block` leaves it. Accepts a NULL block. */
cl_int svm_check_range(const struct svm_block *block, const void *pointer, size_t size_bytes,
                       cl_int code);

#endif
