/* Sleeping on a word of memory. Unlike a condition variable it has no state that fork can tear. */
#ifndef BELAY_BASE_FUTEX_H
#define BELAY_BASE_FUTEX_H

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

/* Sleeps if `word` holds `value`, until woken or, unless it is 0, until clock_now_ns() reaches
 * `deadline_ns`. It may also return for no reason. */
static inline void futex_wait(atomic_uint *word, unsigned value, uint64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, deadline_ns ? &deadline : NULL, NULL,
            FUTEX_BITSET_MATCH_ANY);
}

static inline void futex_wake(atomic_uint *word, unsigned count)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

#endif
