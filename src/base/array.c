#include "base/array.h"

#include <string.h>

#include "base/alloc.h"
#include "base/macros.h"

bool array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (wanted <= *capacity)
        return true;
    size_t grown = MAX(wanted, 2 * *capacity + 4);
    void *items;
    memcpy((void *)&items, items_address, sizeof items);
    items = alloc_resize(items, grown, item_bytes);
    if (!items)
        return false;
    memcpy(items_address, (void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
