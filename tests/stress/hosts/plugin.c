/* A library for blocks.c to load. It is built with several sizes of table. */
#include <stdlib.h>

#pragma GCC visibility push(default)

/* NOLINTBEGIN(misc-use-internal-linkage): dlsym finds them */
_Alignas(16) char plugin_table[TABLE_BYTES] = {1};
void *plugin_realloc(void *block, size_t size_bytes);

void *plugin_realloc(void *block, size_t size_bytes)
{
    return realloc(block, size_bytes);
}
/* NOLINTEND(misc-use-internal-linkage) */

#pragma GCC visibility pop
