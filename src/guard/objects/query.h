/* Calls that answer with handles, and the guard's own questions. */
#ifndef BELAY_GUARD_OBJECTS_QUERY_H
#define BELAY_GUARD_OBJECTS_QUERY_H

#include "base/alloc.h"
#include "guard/objects/record.h"

/* The whole answer of an info function, with zeros after it, which the caller frees; or NULL. The
 * arguments are those before the size. Use it without the lock. */
#define QUERY_STRING(function, ...)                                                                \
    __extension__({                                                                                \
        size_t size_ = 0;                                                                          \
        char *answer_ = (function)(__VA_ARGS__, 0, NULL, &size_)                                   \
                            ? NULL                                                                 \
                            : alloc_zeroed(size_ + sizeof(void *));                                \
        if (answer_ && size_ && (function)(__VA_ARGS__, size_, answer_, NULL)) {                   \
            free(answer_);                                                                         \
            answer_ = NULL;                                                                        \
        }                                                                                          \
        answer_;                                                                                   \
    })

/* The same for an answer of a fixed type, which is `fallback` if the driver does not give it. */
#define QUERY(type, fallback, function, ...)                                                       \
    __extension__({                                                                                \
        type answer_ = (fallback);                                                                 \
        (function)(__VA_ARGS__, sizeof(type), (void *)&answer_, NULL);                             \
        answer_;                                                                                   \
    })

/* A handle or a property in one of the application's lists, which may be misaligned. */
static inline cl_ulong word_at(const void *list, size_t index)
{
    cl_ulong word;
    memcpy(&word, (const char *)list + index * sizeof word, sizeof word);
    return word;
}

void query_note_objects(struct call *call, enum object_type type, const void *handles,
                        size_t count);
void query_note_info(struct call *call, cl_uint name, const void *value, size_t size_bytes);

#endif
