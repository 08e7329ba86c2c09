/* The processor and memory that this process may use. */
#ifndef BELAY_CPU_MACHINE_H
#define BELAY_CPU_MACHINE_H

#include "base/processor.h"

struct machine {
    unsigned threads;      /* the setting, or what affinity, cgroups and ulimit allow */
    uint64_t memory_bytes; /* physical, or the cgroup's limit if that is lower */
    uint64_t space_bytes;  /* what ulimit allows, or UINT64_MAX */
    uint64_t cache_bytes;  /* of the last level */
    unsigned cache_line_bytes;
    struct processor_identity processor;
};

/* Measured on first use. Any thread may call it. */
const struct machine *machine_get(void);

/* The highest clock rate known, or 0. It reads files each time. */
unsigned machine_clock_mhz(void);

struct cgroup_limits {
    uint64_t cores, memory_bytes; /* UINT64_MAX where there is none */
};

/* The tightest limits on the groups that `membership` lists, as /proc/self/cgroup does, and on
 * their ancestors. Both versions of the hierarchy are looked for under `root`. */
struct cgroup_limits machine_cgroup_limits(const char *root, const char *membership);

#endif
