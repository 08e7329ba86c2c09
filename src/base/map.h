/* A hash map from non-NULL pointers (or non-zero integers cast to pointers) to pointers. A zeroed
 * map is empty. It owns neither keys nor values, and has no lock. */
#ifndef BELAY_BASE_MAP_H
#define BELAY_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>

struct map_entry {
    const void *key;
    void *value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

void *map_get(const struct map *map, const void *key);       /* NULL if absent */
bool map_put(struct map *map, const void *key, void *value); /* false when memory runs out */
void *map_remove(struct map *map, const void *key);          /* the old value, or NULL */
void map_free(struct map *map);
void map_free_with_values(struct map *map); /* which came from malloc() */
/* For a map that is used as a set. False if the key was in it already, or memory runs out. */
bool map_add(struct map *map, const void *key);

/* The next entry after `entry` (NULL: the first), in no useful order; NULL at the end. */
struct map_entry *map_next(const struct map *map, struct map_entry *entry);
#define MAP_FOR_EACH(entry, map)                                                                   \
    for (struct map_entry * (entry) = map_next(map, NULL); entry; (entry) = map_next(map, entry))

#endif
