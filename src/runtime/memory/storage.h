/* The memory behind buffers, images and SVM allocations. */
#ifndef BELAY_RUNTIME_MEMORY_STORAGE_H
#define BELAY_RUNTIME_MEMORY_STORAGE_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one holds nothing. */
struct storage {
    char *data;
    void *block;
    size_t mapped_bytes; /* 0 if the block is on the heap */
};

/* Memory that is zeroed, unless the caller `will_fill` it. `alignment` is a power of two up to the
 * page size, or 0; it is at least BUFFER_ALIGNMENT. False when memory runs out. */
bool storage_allocate(struct storage *storage, size_t size_bytes, size_t alignment, bool will_fill);
void storage_free(struct storage *storage);

#endif
