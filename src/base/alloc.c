#include "base/alloc.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

static atomic_long successes_left = -1;
static void (*failure_handler)(void);

static bool is_allowed(void)
{
    return atomic_load_explicit(&successes_left, memory_order_relaxed) < 0 ||
           atomic_fetch_sub(&successes_left, 1) != 0;
}

static void *noting_failure(void *block)
{
    if (!block && failure_handler)
        failure_handler();
    return block;
}

void *alloc_zeroed(size_t size_bytes)
{
    return alloc_array(1, size_bytes);
}

void *alloc_array(size_t count, size_t item_bytes)
{
    if (!count || !item_bytes)
        count = item_bytes = 1;
    return noting_failure(is_allowed() ? calloc(count, item_bytes) : NULL);
}

void *alloc_aligned(size_t alignment, size_t size_bytes)
{
    void *block = NULL;
    if (is_allowed() && posix_memalign(&block, alignment, size_bytes ? size_bytes : 1))
        block = NULL;
    return noting_failure(block);
}

void *alloc_resize(void *block, size_t count, size_t item_bytes)
{
    if (!count || !item_bytes)
        count = item_bytes = 1;
    return noting_failure(is_allowed() ? reallocarray(block, count, item_bytes) : NULL);
}

void *alloc_copy(const void *data, size_t size_bytes)
{
    char *copy = size_bytes < SIZE_MAX ? alloc_resize(NULL, size_bytes + 1, 1) : NULL;
    if (!copy)
        return NULL;
    if (size_bytes)
        memcpy(copy, data, size_bytes);
    copy[size_bytes] = '\0';
    return copy;
}

char *alloc_string(const char *string)
{
    return alloc_copy(string, strlen(string));
}

void free_owned(const void *variable)
{
    void *block;
    memcpy((void *)&block, variable, sizeof block);
    free(block);
}

void alloc_on_failure(void (*handler)(void))
{
    failure_handler = handler;
}

void alloc_fail_after(long count)
{
    atomic_store(&successes_left, count);
}

bool alloc_is_failure_pending(void)
{
    return atomic_load(&successes_left) >= 0;
}
