/* The kinds of finding. Their names are part of the contract. */
#ifndef BELAY_BASE_KINDS_H
#define BELAY_BASE_KINDS_H

#include <stdbool.h>
#include <stdint.h>

enum kind {
    KIND_OUT_OF_BOUNDS,
    KIND_NULL_ACCESS,
    KIND_MISALIGNED_ACCESS,
    KIND_READ_ONLY_WRITE,
    KIND_BARRIER_DIVERGENCE,
    KIND_STACK_OVERFLOW,
    KIND_KERNEL_TIMEOUT,
    KIND_DATA_RACE,
    KIND_UNINITIALIZED_READ,
    KIND_HOST_OUT_OF_BOUNDS,
    KIND_HOST_USE_AFTER_FREE,
    KIND_HOST_MISALIGNED,
    KIND_HOST_INACCESSIBLE,
    KIND_INVALID_HANDLE,
    KIND_MAPPED_USE,
    KIND_API_ERROR,
    KIND_UNFLUSHED_POLL,
    KIND_DEADLOCK,
    KIND_QUEUE_RACE,
    KIND_HOST_RACE,
    KIND_LEAK,
    KIND_DRIVER_CRASH,
    KIND_DRIVER_HANG,
    KIND_LONG_KERNEL,
    KIND_UNCHECKED,
    KIND_RESULT_MISMATCH,
    KIND_COUNT
};

/* A set of kinds is a uint32_t of these bits. */
#define KIND_BIT(kind) (UINT32_C(1) << (kind))
#define KINDS_ALL (KIND_BIT(KIND_COUNT) - 1)
#define KINDS_COSTLY                                                                               \
    (KIND_BIT(KIND_DATA_RACE) | KIND_BIT(KIND_UNINITIALIZED_READ) | KIND_BIT(KIND_QUEUE_RACE) |    \
     KIND_BIT(KIND_HOST_RACE) | KIND_BIT(KIND_LEAK) | KIND_BIT(KIND_LONG_KERNEL))
#define KINDS_DEFAULT (KINDS_ALL & ~KINDS_COSTLY)
/* Those that the checks on a kernel's accesses find. */
#define KINDS_OF_MEMORY                                                                            \
    (KIND_BIT(KIND_OUT_OF_BOUNDS) | KIND_BIT(KIND_NULL_ACCESS) |                                   \
     KIND_BIT(KIND_MISALIGNED_ACCESS) | KIND_BIT(KIND_READ_ONLY_WRITE))
#define KINDS_OF_KERNELS (KIND_BIT(KIND_HOST_OUT_OF_BOUNDS) - 1)
/* The host and driver kinds. */
#define KINDS_OF_GUARD (KIND_BIT(KIND_UNCHECKED) - KIND_BIT(KIND_HOST_OUT_OF_BOUNDS))

/* A kind's name, and what it means to a reader who does not know Belay. */
struct kind_words {
    const char *name, *brief, *full;
};

const struct kind_words *kind_words(enum kind kind);
const char *kind_name(enum kind kind);
bool kind_from_name(const char *name, enum kind *kind);

#endif
