/* The child of a fork() has only the thread that forked. Whatever the others were in the middle of
 * stays half done there, and their locks stay locked. */
#ifndef BELAY_BASE_FORK_H
#define BELAY_BASE_FORK_H

#include <stdatomic.h>

/* Around brief work that a child must find done or not begun, such as dlopen(): fork() waits for
 * it. Pairs may nest. In between, take no lock that a pthread_atfork() handler of Belay's takes. */
void fork_hold_off(void);
void fork_allow(void);

/* Never 0, and higher in each child than in its parent. */
unsigned fork_generation(void);

/* A lock for work that is too long for fork() to wait for. A child finds it free, so its holder may
 * change shared data only while it holds fork() off. A zeroed one is free. */
struct long_lock {
    atomic_uint word;
};

void long_lock_acquire(struct long_lock *lock);
void long_lock_release(struct long_lock *lock);

#endif
