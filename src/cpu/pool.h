/* The threads that run jobs: workers, started when first needed, and application threads that would
 * otherwise wait. Together no more of them work at once than the machine has threads.
 *
 * The pool's lock also guards whatever decides which jobs may run next. A thread that ends a job
 * can then take the one that follows in the same hold, and no other thread needs to be woken. */
#ifndef BELAY_CPU_POOL_H
#define BELAY_CPU_POOL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

struct job;

/* The stages of a job, in order. */
struct job_stages {
    void (*start)(struct job *job); /* once, under the lock; it may lower the parallelism */
    /* On up to `parallelism` threads at once. It returns when nothing is left to start. */
    void (*work)(struct job *job);
    void (*time_out)(struct job *job); /* at most once, under the lock, during the work */
    void (*finish)(struct job *job);   /* once, when every `work` has returned */
    /* Once, under the lock. In the child of a fork, a job that had been started comes straight
     * here with `is_lost` set, and is not released. */
    void (*retire)(struct job *job, bool is_lost);
    void (*release)(struct job *job); /* the pool's last use of it */
};

/* The submitter sets the first three members and zeroes the rest. */
struct job {
    const struct job_stages *stages;
    unsigned parallelism;
    uint64_t timeout_ns; /* 0: none */

    struct link link;
    unsigned workers;
    bool is_started, is_drained;
    uint64_t deadline_ns;
};

/* Holds something back until another thing is ready. It is under the lock, and zeroed it is shut.
 */
struct gate {
    bool is_open;
    void (*on_open)(void *data); /* may be NULL */
    void *data;
};

static inline void gate_open(struct gate *gate)
{
    gate->is_open = true;
    if (gate->on_open)
        gate->on_open(gate->data);
}

/* What a thread waits for. Both functions are called under the lock, on any thread. */
struct goal {
    bool (*is_reached)(struct goal *goal);
    /* Whether the goal cannot be reached before `job` ends, so that running it delays nothing. */
    bool (*needs)(const struct goal *goal, const struct job *job);
};

void pool_lock(void);
/* Also wakes the threads that have something to do, and those whose goal is reached. */
void pool_unlock(void);

/* The rest need the lock. */
void pool_submit(struct job *job);
/* Runs a job on this thread alone, now, and releases the lock. */
void pool_run_and_unlock(struct job *job);
/* Runs the jobs that the goal needs, or sleeps, until it is reached. Releases the lock. */
void pool_wait_and_unlock(struct goal *goal);

#endif
