/* vload_half, vstore_half and their aligned forms. T is half. */
#include "builtins/unaligned.h"

/* Items from one offset to the next, when packed and when aligned. */
#define PACKED(N) (N + 0 ? N + 0 : 1)
#define ALIGNED(N) (N == 3 ? 4 : N)

#define DECLARE_NARROWING(rounding, N)                                                             \
    BUILTIN TN(N) PASTE3(convert_half, N, rounding)(VECTOR(float, N));                             \
    BUILTIN TN(N) PASTE3(convert_half, N, rounding)(VECTOR(double, N));
#define DECLARE_CONVERSIONS_AT(N)                                                                  \
    BUILTIN VECTOR(float, N) PASTE(convert_float, N)(TN(N));                                       \
    FOR_ROUNDINGS(DECLARE_NARROWING, N)
FOR_WIDTHS(DECLARE_CONVERSIONS_AT)

#define LOAD(space, N, name, STEP)                                                                 \
    BUILTIN VECTOR(float, N) PASTE(name, N)(size_t offset, const space half *items)                \
    {                                                                                              \
        return PASTE(convert_float, N)(PASTE(load, N)(items + offset * STEP(N)));                  \
    }
#define STORE(space, rounding, N, name, STEP, source)                                              \
    BUILTIN void PASTE3(name, N, rounding)(VECTOR(source, N) value, size_t offset,                 \
                                           space half *items)                                      \
    {                                                                                              \
        PASTE(store, N)(PASTE3(convert_half, N, rounding)(value), items + offset * STEP(N));       \
    }
#define STORES_ROUNDED(rounding, N, name, STEP)                                                    \
    FOR_WRITABLE_SPACES(STORE, rounding, N, name, STEP, float)                                     \
    FOR_WRITABLE_SPACES(STORE, rounding, N, name, STEP, double)
#define ACCESSES_AT(N, load_name, store_name, STEP)                                                \
    FOR_SPACES(LOAD, N, load_name, STEP)                                                           \
    FOR_ROUNDINGS(STORES_ROUNDED, N, store_name, STEP)

FOR_WIDTHS(ACCESSES_AT, vload_half, vstore_half, PACKED)
FOR_VECTOR_WIDTHS(ACCESSES_AT, vloada_half, vstorea_half, ALIGNED)
