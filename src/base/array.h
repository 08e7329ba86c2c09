/* Growable arrays of any type. A zeroed array is empty. */
#ifndef BELAY_BASE_ARRAY_H
#define BELAY_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Both are false, and leave the array as it was, when memory runs out. */
#define ARRAY_RESERVE(array, wanted)                                                               \
    array_reserve((void *)&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items)
#define ARRAY_PUSH(array, ...)                                                                     \
    __extension__({                                                                                \
        bool has_room_ = ARRAY_RESERVE(array, (array)->count + 1);                                 \
        if (has_room_) {                                                                           \
            (array)->items[(array)->count] = (__VA_ARGS__);                                        \
            (array)->count += 1;                                                                   \
        }                                                                                          \
        has_room_;                                                                                 \
    })

#define ARRAY_FREE(array)                                                                          \
    (free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* `item` points to each element in turn. The array must not grow meanwhile. */
#define ARRAY_FOR_EACH(item, array)                                                                \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)

bool array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes);

#endif
