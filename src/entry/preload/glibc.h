/* Asks glibc's allocator about a block, by reading its own records (see its malloc/malloc.c). Other
 * threads may be changing them, and a later glibc may lay them out otherwise: both give a no. */
#ifndef BELAY_ENTRY_PRELOAD_GLIBC_H
#define BELAY_ENTRY_PRELOAD_GLIBC_H

#include "guard/hooks.h"

/* Whether the block is in use, with a size that the recorded one would have been rounded up to. */
bool glibc_confirm_size(const struct host_block *block, size_t *usable_bytes);

/* Whether `address`, which lay in the block, is now among the allocator's free memory. */
bool glibc_is_free(const struct host_block *block, uintptr_t address);

/* Its other names for realloc() and free(), which wrappers of the allocator call. */
void *__libc_realloc(void *ptr, size_t size);
void __libc_free(void *ptr);

#endif
