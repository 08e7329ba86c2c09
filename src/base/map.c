#include "base/map.h"

#include <stdint.h>

#include "base/alloc.h"

static size_t home_slot(const struct map *map, const void *key)
{
    return (size_t)((uintptr_t)key * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

/* The entry that holds `key`, or the empty one where it would go. */
static struct map_entry *find(const struct map *map, const void *key)
{
    size_t slot = home_slot(map, key);
    while (map->entries[slot].key && map->entries[slot].key != key)
        slot = (slot + 1) & (map->capacity - 1);
    return &map->entries[slot];
}

static bool grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    grown.entries = alloc_array(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    MAP_FOR_EACH(entry, map)
        *find(&grown, entry->key) = *entry;
    free(map->entries);
    *map = grown;
    return true;
}

void *map_get(const struct map *map, const void *key)
{
    return map->count ? find(map, key)->value : NULL;
}

bool map_put(struct map *map, const void *key, void *value)
{
    if (2 * (map->count + 1) > map->capacity && !grow(map))
        return false;
    struct map_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
    return true;
}

void *map_remove(struct map *map, const void *key)
{
    struct map_entry *entry = map->count ? find(map, key) : NULL;
    if (!entry || !entry->key)
        return NULL;
    void *value = entry->value;
    /* Later entries of the same run move back, so that no search stops early at the hole. */
    size_t last = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & last; map->entries[i].key; i = (i + 1) & last)
        if (((i - home_slot(map, map->entries[i].key)) & last) >= ((i - hole) & last)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    map->entries[hole] = (struct map_entry){0};
    map->count--;
    return value;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

struct map_entry *map_next(const struct map *map, struct map_entry *entry)
{
    for (size_t i = entry ? (size_t)(entry - map->entries) + 1 : 0; i < map->capacity; i++)
        if (map->entries[i].key)
            return &map->entries[i];
    return NULL;
}

void map_free_with_values(struct map *map)
{
    MAP_FOR_EACH(entry, map)
        free(entry->value);
    map_free(map);
}

bool map_add(struct map *map, const void *key)
{
    return !map_get(map, key) && map_put(map, key, (void *)key);
}
