/* A program's output, and its end when something is wrong. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "host.h"

void require(bool holds, const char *what, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "seed %" PRIu64 ": %s:%d: %s\n", program.seed, file, line, what);
    _exit(1);
}

void require_success(cl_int code, const char *file, int line)
{
    if (code == CL_SUCCESS)
        return;
    char what[32];
    snprintf(what, sizeof what, "error %d", code);
    require(false, what, file, line);
}

void observe(const void *bytes, size_t size_bytes)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (size_t i = 0; i < size_bytes; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    atomic_fetch_add_explicit(&program.digest, hash, memory_order_relaxed);
}

void observe_equal(const uint8_t *bytes, const uint8_t *model, size_t size_bytes)
{
    for (size_t i = 0; i < size_bytes; i++)
        if (bytes[i] != model[i]) {
            char what[128];
            snprintf(what, sizeof what, "byte %zu of %zu is %u, and %u in the model", i, size_bytes,
                     bytes[i], model[i]);
            require(false, what, __FILE_NAME__, __LINE__);
        }
    observe(bytes, size_bytes);
}
