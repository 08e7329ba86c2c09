/* Heap memory. All of Belay allocates here, so that tests can fail each allocation in turn and
 * belay-cc can turn exhaustion into one message. Release with free(). */
#ifndef BELAY_BASE_ALLOC_H
#define BELAY_BASE_ALLOC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* Each returns NULL when memory runs out or a size overflows, and never for a size of zero. */
void *alloc_zeroed(size_t size_bytes);
void *alloc_array(size_t count, size_t item_bytes); /* zeroed */
void *alloc_aligned(size_t alignment, size_t size_bytes);
void *alloc_resize(void *block, size_t count, size_t item_bytes); /* keeps `block` on failure */
void *alloc_copy(const void *data, size_t size_bytes);            /* adds a NUL after the copy */
char *alloc_string(const char *string);

/* Calls `handler`, which need not return, whenever an allocation fails. For programs only. */
void alloc_on_failure(void (*handler)(void));

/* For tests: lets `count` allocations succeed and fails the next. A negative count disarms. */
void alloc_fail_after(long count);
/* Whether the failure that alloc_fail_after() asked for has yet to happen. */
bool alloc_is_failure_pending(void);

#endif
