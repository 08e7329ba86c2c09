/* Circular lists whose links live inside their items. */
#ifndef BELAY_BASE_LIST_H
#define BELAY_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *previous, *next;
};

#define LIST_EMPTY(list) {&(list), &(list)}
#define LIST_ITEM(link, type, member) ((type *)list_item_at(link, offsetof(type, member)))
/* NULL if the list is empty. */
#define LIST_FIRST(list, type, member) ((type *)list_item_after(list, list, offsetof(type, member)))

/* The body may remove `item`, but no other. A NULL list is empty. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` make a declaration
#define LIST_FOR_EACH(item, list, type, member)                                                    \
    for (type *item = list_item_after(list, list, offsetof(type, member)), *item##_next = NULL;    \
         (item) &&                                                                                 \
         (item##_next = list_item_after(list, &(item)->member, offsetof(type, member)), true);     \
         (item) = item##_next)
// NOLINTEND(bugprone-macro-parentheses)

static inline void *list_item_at(struct link *link, size_t link_offset)
{
    return (char *)link - link_offset;
}

/* NULL at the end of the list. */
static inline void *list_item_after(const struct link *list, const struct link *link,
                                    size_t link_offset)
{
    return !list || link->next == list ? NULL : list_item_at(link->next, link_offset);
}

static inline void list_init(struct link *list)
{
    list->previous = list->next = list;
}

static inline bool list_is_empty(const struct link *list)
{
    return !list || list->next == list;
}

/* Puts `link` before `place`; before the list's head is at its end. */
static inline void list_insert(struct link *place, struct link *link)
{
    *link = (struct link){place->previous, place};
    link->previous->next = link;
    place->previous = link;
}

/* Does nothing to a link that is zeroed, or was already removed. */
static inline void list_remove(struct link *link)
{
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    *link = (struct link){0};
}

#endif
