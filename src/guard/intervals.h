/* Sets of intervals that may overlap, with their nodes inside their items. Nothing here allocates,
 * and each operation takes logarithmic time. A zeroed set is empty. */
#ifndef BELAY_GUARD_INTERVALS_H
#define BELAY_GUARD_INTERVALS_H

#include <stddef.h>
#include <stdint.h>

struct intervals {
    struct interval *root;
};

struct interval {
    uintptr_t start, end;  /* `end` is just past it */
    struct intervals *set; /* NULL while it is in none */
    struct interval *left, *right;
    uintptr_t furthest_end; /* of this node and those below it */
};

#define INTERVAL_ITEM(node, type, member) ((type *)((char *)(node) - offsetof(type, member)))

void intervals_insert(struct intervals *set, struct interval *node, uintptr_t start, uintptr_t end);
/* Does nothing to a node that is zeroed, or was already removed. */
void intervals_remove(struct interval *node);

/* The first interval that overlaps `start` to `end`, in order of their starts, and comes after
 * `after` unless that is NULL; or NULL. `after` may have been removed since it was found. */
struct interval *intervals_find(const struct intervals *set, uintptr_t start, uintptr_t end,
                                const struct interval *after);

/* The body may remove `node`, but must not free it. */
#define INTERVALS_FOR_EACH(node, set, start, end)                                                  \
    for (struct interval * (node) = NULL; ((node) = intervals_find(set, start, end, node));)

#endif
