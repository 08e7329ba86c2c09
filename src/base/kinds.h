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
    KIND_IMAGE_MISUSE,
    KIND_WRITE_ONLY_READ,
    KIND_UNWAITED_COPY,
    KIND_MEMBER_OVERRUN,
    KIND_NAN_ORIGIN,
    KIND_UNDEFINED_ARITHMETIC,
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
    KIND_UNMAPPED_ACCESS,
    KIND_TYPE_MISMATCH,
    KIND_ARGUMENT_RACE,
    KIND_PORTABILITY,
    KIND_DRIVER_CRASH,
    KIND_DRIVER_HANG,
    KIND_LONG_KERNEL,
    KIND_UNCHECKED,
    KIND_RESULT_MISMATCH,
    KIND_COUNT
};

typedef uint64_t kind_set;

#define KIND_BIT(kind) (UINT64_C(1) << (kind))
#define KINDS_KNOWN (KIND_BIT(KIND_COUNT) - 1)
#define KINDS_COSTLY                                                                               \
    (KIND_BIT(KIND_DATA_RACE) | KIND_BIT(KIND_UNINITIALIZED_READ) |                                \
     KIND_BIT(KIND_MEMBER_OVERRUN) | KIND_BIT(KIND_QUEUE_RACE) | KIND_BIT(KIND_HOST_RACE) |        \
     KIND_BIT(KIND_LEAK) | KIND_BIT(KIND_UNMAPPED_ACCESS) | KIND_BIT(KIND_TYPE_MISMATCH) |         \
     KIND_BIT(KIND_LONG_KERNEL))
/* Correct programs can have these, so `all` leaves them out. */
#define KINDS_SUSPECT                                                                              \
    (KIND_BIT(KIND_NAN_ORIGIN) | KIND_BIT(KIND_UNDEFINED_ARITHMETIC) | KIND_BIT(KIND_PORTABILITY))
#define KINDS_OPTIONAL (KINDS_COSTLY | KINDS_SUSPECT)
#define KINDS_ALL (KINDS_KNOWN & ~KINDS_SUSPECT)
#define KINDS_DEFAULT (KINDS_KNOWN & ~KINDS_OPTIONAL)
/* Those that the checks on a kernel's accesses find. */
#define KINDS_OF_MEMORY                                                                            \
    (KIND_BIT(KIND_OUT_OF_BOUNDS) | KIND_BIT(KIND_NULL_ACCESS) |                                   \
     KIND_BIT(KIND_MISALIGNED_ACCESS) | KIND_BIT(KIND_READ_ONLY_WRITE))
/* Those of program/misuse.h. */
#define KINDS_OF_MISUSE                                                                            \
    (KIND_BIT(KIND_IMAGE_MISUSE) | KIND_BIT(KIND_WRITE_ONLY_READ) | KIND_BIT(KIND_UNWAITED_COPY) | \
     KIND_BIT(KIND_MEMBER_OVERRUN))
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
