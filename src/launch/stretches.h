/* Sets of bytes, as stretches that are apart and in ascending order. A zeroed set is empty. */
#ifndef BELAY_LAUNCH_STRETCHES_H
#define BELAY_LAUNCH_STRETCHES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stretch {
    uint64_t start, end;
};

/* An ARRAY. */
struct stretches {
    struct stretch *items;
    size_t count, capacity;
};

/* If memory runs out, each of these leaves a smaller set than it should, never a larger one. */

/* Adds a stretch that starts after all others do. An empty one adds nothing. */
void stretches_append(struct stretches *set, uint64_t start, uint64_t end);
/* Appends the places of the bytes of `tags` that are not 0. */
void stretches_append_tagged(struct stretches *set, const uint8_t *tags, uint64_t size_bytes);
/* Adds a stretch anywhere. */
void stretches_add(struct stretches *set, uint64_t start, uint64_t end);
void stretches_remove(struct stretches *set, uint64_t start, uint64_t end);

/* The index of the first stretch that ends after `place`; the count if there is none. */
size_t stretches_find(const struct stretches *set, uint64_t place);
bool stretches_overlap(const struct stretches *set, uint64_t start, uint64_t end);

/* Walks the bytes below `limit` that are not in the set. `gap` starts zeroed. */
bool stretches_next_gap(const struct stretches *set, uint64_t limit, struct stretch *gap);

#endif
