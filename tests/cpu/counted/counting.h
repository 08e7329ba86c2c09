#ifndef BELAY_TESTS_COUNTING_H
#define BELAY_TESTS_COUNTING_H

#include <stdatomic.h>

struct host_accesses {
    atomic_ulong count;
    atomic_ulong last_line; /* of the kernel's source */
};

extern struct host_accesses host_accesses; /* which the driver exports */

#endif
