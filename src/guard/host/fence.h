/* Copies of memory that lie between guard zones. */
#ifndef BELAY_GUARD_HOST_FENCE_H
#define BELAY_GUARD_HOST_FENCE_H

#include <stdbool.h>
#include <stddef.h>

struct fenced {
    char *start;
    size_t size_bytes;
    char *zones; /* the pages that hold it all, or NULL if this is not a copy */
    size_t zones_bytes;
};

/* Replaces `memory` with a copy that has the same alignment. False when memory runs out. */
bool fence_copy(struct fenced *memory);

/* The offsets of the first and last bytes that have changed in a zone; false if none has. */
bool fence_find_damage(const struct fenced *memory, ptrdiff_t *first, ptrdiff_t *last);

/* A copy stays mapped a while longer, for a program that still uses it. */
void fence_retire(const struct fenced *memory);

#endif
