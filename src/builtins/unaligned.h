/* Loads and stores of N items of type T at the alignment of one item. */
#ifndef BELAY_BUILTINS_UNALIGNED_H
#define BELAY_BUILTINS_UNALIGNED_H

#include "builtins/overloads.h"

#define WHOLE_LOAD(space, N)                                                                       \
    INLINE BUILTIN TN(N) PASTE(load, N)(const space T *items)                                      \
    {                                                                                              \
        typedef TN(N) __attribute__((aligned(sizeof(T)))) unaligned;                               \
        return *(const space unaligned *)items;                                                    \
    }
#define WHOLE_STORE(space, N)                                                                      \
    INLINE BUILTIN void PASTE(store, N)(TN(N) value, space T * items)                              \
    {                                                                                              \
        typedef TN(N) __attribute__((aligned(sizeof(T)))) unaligned;                               \
        *(space unaligned *)items = value;                                                         \
    }

/* Clang would touch a fourth item if three were accessed as a vector. */
#define LOADS(space)                                                                               \
    WHOLE_LOAD(space, )                                                                            \
    WHOLE_LOAD(space, 2)                                                                           \
    WHOLE_LOAD(space, 4)                                                                           \
    WHOLE_LOAD(space, 8)                                                                           \
    WHOLE_LOAD(space, 16)                                                                          \
    INLINE BUILTIN TN(3) load3(const space T *items)                                               \
    {                                                                                              \
        return (TN(3))(items[0], items[1], items[2]);                                              \
    }
#define STORES(space)                                                                              \
    WHOLE_STORE(space, )                                                                           \
    WHOLE_STORE(space, 2)                                                                          \
    WHOLE_STORE(space, 4)                                                                          \
    WHOLE_STORE(space, 8)                                                                          \
    WHOLE_STORE(space, 16)                                                                         \
    INLINE BUILTIN void store3(TN(3) value, space T *items)                                        \
    {                                                                                              \
        items[0] = value.s0;                                                                       \
        items[1] = value.s1;                                                                       \
        items[2] = value.s2;                                                                       \
    }

FOR_SPACES(LOADS)
FOR_WRITABLE_SPACES(STORES)

#endif
