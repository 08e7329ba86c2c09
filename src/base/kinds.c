#include "base/kinds.h"

#include <string.h>

static const char *const names[KIND_COUNT] = {
    [KIND_OUT_OF_BOUNDS] = "out-of-bounds",
    [KIND_NULL_ACCESS] = "null-access",
    [KIND_MISALIGNED_ACCESS] = "misaligned-access",
    [KIND_READ_ONLY_WRITE] = "read-only-write",
    [KIND_BARRIER_DIVERGENCE] = "barrier-divergence",
    [KIND_STACK_OVERFLOW] = "stack-overflow",
    [KIND_KERNEL_TIMEOUT] = "kernel-timeout",
    [KIND_DATA_RACE] = "data-race",
    [KIND_UNINITIALIZED_READ] = "uninitialized-read",
    [KIND_HOST_OUT_OF_BOUNDS] = "host-out-of-bounds",
    [KIND_HOST_USE_AFTER_FREE] = "host-use-after-free",
    [KIND_HOST_MISALIGNED] = "host-misaligned",
    [KIND_HOST_INACCESSIBLE] = "host-inaccessible",
    [KIND_INVALID_HANDLE] = "invalid-handle",
    [KIND_MAPPED_USE] = "mapped-use",
    [KIND_API_ERROR] = "api-error",
    [KIND_UNFLUSHED_POLL] = "unflushed-poll",
    [KIND_DEADLOCK] = "deadlock",
    [KIND_QUEUE_RACE] = "queue-race",
    [KIND_HOST_RACE] = "host-race",
    [KIND_LEAK] = "leak",
    [KIND_DRIVER_CRASH] = "driver-crash",
    [KIND_DRIVER_HANG] = "driver-hang",
    [KIND_LONG_KERNEL] = "long-kernel",
    [KIND_UNCHECKED] = "unchecked",
};

const char *kind_name(enum kind kind)
{
    return names[kind];
}

bool kind_from_name(const char *name, enum kind *kind)
{
    for (enum kind i = 0; i < KIND_COUNT; i++)
        if (!strcmp(names[i], name)) {
            *kind = i;
            return true;
        }
    return false;
}
