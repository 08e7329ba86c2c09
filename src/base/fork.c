#include "base/fork.h"

#include <pthread.h>
#include <stdbool.h>

#include "base/clock.h"
#include "base/futex.h"

/* A thread may fork from a library's constructor, and so hold the dynamic linker's lock, for which
 * the work that it waits for is waiting in turn. That work has then changed nothing yet. */
enum { PATIENCE_NS = 2000 * 1000 * 1000, POLL_NS = 100 * 1000 };

/* A long lock's word is 0 when it is free, and otherwise its holder's generation and this bit. */
enum { HAS_WAITERS = 1, GENERATION_STEP = 2 };

static atomic_uint holder_count; /* threads that hold fork() off */
static atomic_uint forker_count; /* threads in fork(); a futex word */
static _Thread_local unsigned depth;
static _Thread_local bool is_forking;
static unsigned generation = GENERATION_STEP; /* higher in each child */

void fork_hold_off(void)
{
    if (depth++)
        return;
    holder_count++;
    for (unsigned forkers; !is_forking && (forkers = forker_count); holder_count++) {
        holder_count--;
        futex_wait(&forker_count, forkers, 0);
    }
}

void fork_allow(void)
{
    if (!--depth)
        holder_count--;
}

static void await_holders(void)
{
    is_forking = true;
    unsigned forkers = ++forker_count;
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    while (holder_count > (depth > 0) && clock_now_ns() < deadline_ns)
        futex_wait(&forker_count, forkers, clock_now_ns() + POLL_NS);
}

static void resume_in_parent(void)
{
    is_forking = false;
    forker_count--;
    futex_wake(&forker_count, INT32_MAX);
}

static void resume_in_child(void)
{
    is_forking = false;
    forker_count = 0;
    holder_count = depth > 0;
    generation += GENERATION_STEP;
}

/* Registered before Belay's other handlers, and so run after them: a thread that is kept waiting in
 * fork_hold_off() then has no lock that fork() still needs. */
__attribute__((constructor(101))) static void prepare_for_fork(void)
{
    pthread_atfork(await_holders, resume_in_parent, resume_in_child);
}

unsigned fork_generation(void)
{
    return generation;
}

void long_lock_acquire(struct long_lock *lock)
{
    unsigned taken = generation, awaited = generation | HAS_WAITERS;
    for (;;) {
        unsigned seen = lock->word;
        if ((seen | HAS_WAITERS) != awaited) {
            if (atomic_compare_exchange_weak(&lock->word, &seen, taken))
                return;
        } else if (atomic_compare_exchange_weak(&lock->word, &seen, awaited)) {
            futex_wait(&lock->word, awaited, 0);
            taken = awaited; /* others may be asleep still */
        }
    }
}

void long_lock_release(struct long_lock *lock)
{
    if (atomic_exchange(&lock->word, 0) & HAS_WAITERS)
        futex_wake(&lock->word, 1);
}
