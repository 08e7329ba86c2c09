/* vloadN, vstoreN, asynchronous copies and prefetch, for any type T. */
#include "builtins/unaligned.h"
#include "builtins/work_item.h"

#define VLOAD(space, N)                                                                            \
    BUILTIN TN(N) PASTE(vload, N)(size_t offset, const space T *items)                             \
    {                                                                                              \
        return PASTE(load, N)(items + offset * N);                                                 \
    }
#define VSTORE(space, N)                                                                           \
    BUILTIN void PASTE(vstore, N)(TN(N) value, size_t offset, space T *items)                      \
    {                                                                                              \
        PASTE(store, N)(value, items + offset * N);                                                \
    }
#define VLOAD_VSTORE_AT(N) FOR_SPACES(VLOAD, N) FOR_WRITABLE_SPACES(VSTORE, N)
FOR_VECTOR_WIDTHS(VLOAD_VSTORE_AT)

/* The spec has vectors of three copied as vectors of four. */
#define COPIED_ TN()
#define COPIED_2 TN(2)
#define COPIED_3 TN(4)
#define COPIED_4 TN(4)
#define COPIED_8 TN(8)
#define COPIED_16 TN(16)

/* The work-items share the copy, and wait_group_events() is a barrier. */
#define ASYNC_COPY(N, to_space, to_stride, from_space, from_stride)                                \
    BUILTIN event_t async_work_group_strided_copy(to_space TN(N) * to,                             \
                                                  const from_space TN(N) * from, size_t count,     \
                                                  size_t stride, event_t event)                    \
    {                                                                                              \
        typedef PASTE(COPIED_, N) item;                                                            \
        for (size_t i = own_linear_id(); i < count; i += group_item_count())                       \
            ((to_space item *)to)[i * to_stride] =                                                 \
                ((const from_space item *)from)[i * from_stride];                                  \
        return event;                                                                              \
    }                                                                                              \
    BUILTIN event_t async_work_group_copy(to_space TN(N) * to, const from_space TN(N) * from,      \
                                          size_t count, event_t event)                             \
    {                                                                                              \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }
FOR_WIDTHS(ASYNC_COPY, local, 1, global, stride)
FOR_WIDTHS(ASYNC_COPY, global, stride, local, 1)

/* Only a hint, and the processor's own prefetcher follows the same streams. */
#define PREFETCH_AT(N)                                                                             \
    BUILTIN void prefetch(const global TN(N) * items, size_t count)                                \
    {                                                                                              \
    }
FOR_WIDTHS(PREFETCH_AT)
