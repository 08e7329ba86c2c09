/* The user's own bound on the memory of this process. */
#ifndef BELAY_BASE_ULIMIT_H
#define BELAY_BASE_ULIMIT_H

#include <stdint.h>

/* The lower of `ulimit -v` and `ulimit -d`; UINT64_MAX if neither is set. */
uint64_t ulimit_memory_bytes(void);

struct ulimit_clause {
    char text[64];
};

/* To end a sentence about a lack of memory: "; ulimit allows 512 MiB", or nothing. It allocates
 * nothing, and keeps errno. */
struct ulimit_clause ulimit_clause(void);

#endif
