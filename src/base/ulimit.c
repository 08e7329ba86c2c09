#include "base/ulimit.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "base/macros.h"

uint64_t ulimit_memory_bytes(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    return MIN(space.rlim_cur, data.rlim_cur);
}

struct ulimit_clause ulimit_clause(void)
{
    struct ulimit_clause clause = {""};
    uint64_t limit_bytes = ulimit_memory_bytes();
    if (limit_bytes != UINT64_MAX)
        snprintf(clause.text, sizeof clause.text, "; ulimit allows %" PRIu64 " MiB",
                 limit_bytes >> 20);
    return clause;
}
