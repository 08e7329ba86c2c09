/* The host's half of a kernel's printf. Thread-safe, and independent of the locale. */
#ifndef BELAY_CPU_PRINTF_H
#define BELAY_CPU_PRINTF_H

#include <stdint.h>

#include "base/text.h"

struct printf_call {
    const char *format; /* the kernel's pointer: read only after measure_string() allows it */
    const void *args;   /* see program/printf_args.h; at any alignment */
    size_t args_bytes;
    /* strnlen() for a pointer that came from the kernel, or SIZE_MAX if it points to memory
     * which the kernel may not read. It is asked about the format and each non-null %s. */
    size_t (*measure_string)(void *context, const char *string, size_t limit_bytes);
    void *context;
};

/* Appends the call's output and returns what the kernel's printf does: 0, or -1 if the format is
 * malformed, an argument is missing or unsuitable, or a string is unreadable. Such a conversion is
 * printed as it was written. Output that takes `out` past `limit_bytes` is dropped, with -1. */
int printf_format(const struct printf_call *call, size_t limit_bytes, struct text *out);

#endif
