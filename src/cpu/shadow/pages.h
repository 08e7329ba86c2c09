/* Zeroed shadow memory, of which only what is written takes room. */
#ifndef BELAY_CPU_SHADOW_PAGES_H
#define BELAY_CPU_SHADOW_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* NULL when memory runs out. Memory that `is_dense` is likely to be used from end to end. */
void *pages_allocate(size_t size_bytes, bool is_dense);
void pages_free(void *pages, size_t size_bytes); /* accepts NULL */

#endif
