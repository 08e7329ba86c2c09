#include "cpu/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/futex.h"
#include "base/macros.h"
#include "base/processor.h"
#include "base/thread.h"
#include "cpu/cores.h"
#include "cpu/machine.h"

enum {
    /* Waking a thread takes tens of microseconds, so spinning for longer gains little. */
    SPIN_NS = 100 * 1000,
    /* Each woken worker wakes more, so that no one thread makes all the system calls. */
    WAKES_AT_ONCE = 3,
    /* How far down the list a waiting thread looks for a job that it needs. */
    SEARCH_DEPTH = 64,
};

/* A thread in pool_wait_and_unlock(), while it is not working. It lives on that thread's stack. */
struct waiter {
    struct link link;
    struct goal *goal;
    atomic_uint is_called;
    bool is_asleep;
};

static struct {
    pthread_mutex_t lock;
    struct link jobs; /* oldest first, until they retire */
    struct link waiters;
    unsigned limit;     /* of `busy`, and of `workers` */
    unsigned workers;   /* that exist */
    unsigned busy;      /* threads in a job */
    unsigned searching; /* threads that will look for a job without being woken */
    unsigned sleeping;  /* workers that nobody has woken yet */
    unsigned wake_ups;  /* given, but not yet taken by a sleeper */
    bool has_watchdog, is_watchdog_idle;
    atomic_uint alarm, watchdog_alarm;   /* futex words */
    _Alignas(64) atomic_uint job_offers; /* what spinning threads watch, on a line of its own */
} pool = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
          .jobs = LIST_EMPTY(pool.jobs),
          .waiters = LIST_EMPTY(pool.waiters)};

/* ---- Time limits ---- */

/* Stops the jobs that are overdue. Returns the next deadline, or 0 if there is none. */
static uint64_t stop_overdue_jobs(void)
{
    uint64_t now_ns = clock_now_ns(), next_ns = 0;
    LIST_FOR_EACH(job, &pool.jobs, struct job, link) {
        if (!job->deadline_ns || !job->workers)
            continue;
        if (job->deadline_ns <= now_ns) {
            job->deadline_ns = 0;
            job->stages->time_out(job);
        } else if (!next_ns || job->deadline_ns < next_ns) {
            next_ns = job->deadline_ns;
        }
    }
    return next_ns;
}

/* All jobs have the same limit, so one that starts later never has an earlier deadline. */
static void *watch(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&pool.lock);
        uint64_t next_ns = stop_overdue_jobs();
        pool.is_watchdog_idle = !next_ns;
        unsigned alarm = pool.watchdog_alarm;
        pthread_mutex_unlock(&pool.lock);
        futex_wait(&pool.watchdog_alarm, alarm, next_ns);
    }
    return unused;
}

static void set_deadline(struct job *job)
{
    uint64_t now_ns = clock_now_ns();
    job->deadline_ns = now_ns + MIN(job->timeout_ns, INT64_MAX - now_ns);
    if (!pool.has_watchdog) {
        pool.has_watchdog = thread_start("belay-watchdog", 0, watch, NULL);
    } else if (pool.is_watchdog_idle) {
        pool.is_watchdog_idle = false;
        pool.watchdog_alarm++;
        futex_wake(&pool.watchdog_alarm, 1);
    }
}

/* ---- Taking and running jobs ---- */

static unsigned free_seats(const struct job *job)
{
    return job->is_drained ? 0 : job->parallelism - job->workers;
}

/* How many more threads could work now. */
static unsigned vacancies(void)
{
    unsigned room = pool.limit - MIN(pool.busy, pool.limit), seats = 0;
    LIST_FOR_EACH(job, &pool.jobs, struct job, link) {
        seats += free_seats(job);
        if (seats >= room)
            return room;
    }
    return seats;
}

static void take_seat(struct job *job)
{
    pool.busy++;
    job->workers++;
    if (job->is_started)
        return;
    job->is_started = true;
    job->stages->start(job);
    if (job->timeout_ns)
        set_deadline(job);
}

/* Takes a seat in the oldest job that has one, and that `goal` needs unless that is NULL. */
static struct job *take_job(const struct goal *goal)
{
    unsigned depth = 0;
    if (pool.busy >= pool.limit)
        return NULL;
    LIST_FOR_EACH(job, &pool.jobs, struct job, link) {
        if (!free_seats(job))
            continue;
        if (!goal || goal->needs(goal, job)) {
            take_seat(job);
            return job;
        }
        if (++depth == SEARCH_DEPTH)
            break;
    }
    return NULL;
}

/* Works in the seat that this thread took. Called without the lock, and returns with it. Gives the
 * job if this thread retired it, and so must release it once it has let go of the lock. */
static struct job *work_in(struct job *job)
{
    job->stages->work(job);
    /* The only thread of a job that nothing can time out need not ask whether it is the last. */
    if (job->parallelism > 1 || job->timeout_ns) {
        pthread_mutex_lock(&pool.lock);
        job->is_drained = true;
        if (--job->workers) {
            pool.busy--;
            return NULL;
        }
        pthread_mutex_unlock(&pool.lock);
    }
    job->stages->finish(job);
    pthread_mutex_lock(&pool.lock);
    pool.busy--;
    list_remove(&job->link);
    job->stages->retire(job, false);
    return job;
}

static void release(struct job *retired)
{
    if (retired)
        retired->stages->release(retired);
}

/* ---- Waking ---- */

static void *serve(void *unused);

static void call_waiters(void)
{
    LIST_FOR_EACH(waiter, &pool.waiters, struct waiter, link) {
        if (waiter->is_called || !waiter->goal->is_reached(waiter->goal))
            continue;
        waiter->is_called = true;
        if (waiter->is_asleep)
            futex_wake(&waiter->is_called, 1);
    }
}

/* Releases the lock, and finds threads for the vacancies. With `may_return`, one vacancy of several
 * is left for the caller: an application that enqueues mostly waits next, and the first worker
 * fills it if not. False if there is work but no worker, and none can be started. */
static bool offer_jobs_and_unlock(bool may_return)
{
    call_waiters();
    unsigned wanted = vacancies();
    if (wanted && pool.searching)
        pool.job_offers++;
    wanted -= may_return && wanted > 1;
    wanted = MIN(wanted - MIN(wanted, pool.searching), WAKES_AT_ONCE);
    unsigned woken = MIN(wanted, pool.sleeping), started = 0;
    if (woken) {
        pool.sleeping -= woken;
        pool.wake_ups += woken;
        pool.alarm++;
    }
    while (woken + started < wanted && pool.workers < pool.limit &&
           thread_start("belay-worker", 0, serve, NULL)) {
        pool.workers++;
        started++;
    }
    pool.searching += woken + started;
    bool is_served = !wanted || pool.workers;
    pthread_mutex_unlock(&pool.lock);
    if (woken)
        futex_wake(&pool.alarm, woken);
    return is_served;
}

/* Runs `job`, in which this thread has a seat. Called and returns with the lock. `retired` is as
 * work_in() gives it, before and after. */
static void run(struct job *job, struct job **retired)
{
    offer_jobs_and_unlock(false);
    release(*retired);
    *retired = work_in(job);
}

static void unlock(bool may_return)
{
    /* Where the system allows no thread at all, the work is still done. */
    while (!offer_jobs_and_unlock(may_return)) {
        pthread_mutex_lock(&pool.lock);
        struct job *retired = NULL;
        for (struct job *job = take_job(NULL); job; job = take_job(NULL))
            run(job, &retired);
        pthread_mutex_unlock(&pool.lock);
        release(retired);
        pthread_mutex_lock(&pool.lock);
    }
}

/* ---- Idling ---- */

/* Spinning must leave a core to the application, and take none from a job. */
static bool may_spin(bool is_worker)
{
    return pool.busy + pool.searching < pool.limit && pool.searching + is_worker < pool.limit;
}

/* Spins without the lock until a job is offered, `is_called` is set or the deadline passes. */
static void spin(const atomic_uint *is_called, uint64_t deadline_ns, struct job **retired)
{
    /* Jobs that this thread has just declined go to others before it counts as searching. */
    unsigned offers = pool.job_offers;
    bool is_searching = !vacancies();
    pool.searching += is_searching;
    unlock(false);
    release(*retired);
    *retired = NULL;
    for (unsigned i = 1; !(is_called && *is_called); i++) {
        if (is_searching && pool.job_offers != offers)
            break;
        processor_pause();
        if (i % 64)
            continue;
        if (clock_now_ns() >= deadline_ns)
            break;
        /* The thread that this one waits for may be runnable on this very core. */
        sched_yield();
    }
    pthread_mutex_lock(&pool.lock);
    pool.searching -= is_searching;
}

/* Whether to spin once more. `deadline_ns` is 0 when the thread has just been working. */
static bool is_spin_due(uint64_t *deadline_ns, bool is_worker)
{
    if (!may_spin(is_worker))
        return false;
    uint64_t now_ns = clock_now_ns();
    if (!*deadline_ns)
        *deadline_ns = now_ns + SPIN_NS;
    return now_ns < *deadline_ns;
}

static void sleep_until_woken(struct job **retired)
{
    pool.sleeping++;
    do {
        unsigned alarm = pool.alarm;
        offer_jobs_and_unlock(false);
        release(*retired);
        *retired = NULL;
        futex_wait(&pool.alarm, alarm, 0);
        pthread_mutex_lock(&pool.lock);
    } while (!pool.wake_ups);
    pool.wake_ups--;
    pool.searching--;
}

static void *serve(void *unused)
{
    cores_adopt();
    struct job *retired = NULL;
    uint64_t spin_deadline_ns = 0;
    pthread_mutex_lock(&pool.lock);
    pool.searching--;
    for (;;) {
        struct job *job = take_job(NULL);
        if (job) {
            run(job, &retired);
            spin_deadline_ns = 0;
        } else if (is_spin_due(&spin_deadline_ns, true)) {
            spin(NULL, spin_deadline_ns, &retired);
        } else {
            sleep_until_woken(&retired);
            spin_deadline_ns = 0;
        }
    }
    return unused;
}

static void idle(struct goal *goal, uint64_t *spin_deadline_ns, struct job **retired)
{
    struct waiter waiter = {.goal = goal};
    list_insert(&pool.waiters, &waiter.link);
    if (is_spin_due(spin_deadline_ns, false)) {
        spin(&waiter.is_called, *spin_deadline_ns, retired);
    } else {
        waiter.is_asleep = true;
        unlock(false);
        release(*retired);
        *retired = NULL;
        futex_wait(&waiter.is_called, false, 0);
        pthread_mutex_lock(&pool.lock);
    }
    list_remove(&waiter.link);
}

/* ---- fork ---- */

static void unlock_in_parent(void)
{
    pthread_mutex_unlock(&pool.lock);
}

/* The child has none of the other threads. What they had begun is lost; the rest is run when the
 * child next uses the pool, by new workers. */
static void reset_in_child(void)
{
    pool.workers = pool.busy = pool.searching = pool.sleeping = pool.wake_ups = 0;
    pool.has_watchdog = pool.is_watchdog_idle = false;
    list_init(&pool.waiters);
    LIST_FOR_EACH(job, &pool.jobs, struct job, link) {
        if (job->is_started) {
            list_remove(&job->link);
            job->stages->retire(job, true);
        }
    }
    pthread_mutex_unlock(&pool.lock);
}

static void set_up(void)
{
    pool.limit = machine_get()->threads;
    pthread_atfork(pool_lock, unlock_in_parent, reset_in_child);
}

/* ---- The interface ---- */

void pool_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    pthread_mutex_lock(&pool.lock);
}

void pool_unlock(void)
{
    unlock(true);
}

void pool_submit(struct job *job)
{
    job->parallelism = MAX(MIN(job->parallelism, pool.limit), 1);
    list_insert(&pool.jobs, &job->link);
}

void pool_run_and_unlock(struct job *job)
{
    job->parallelism = 1;
    pool_submit(job);
    take_seat(job);
    struct job *retired = NULL;
    run(job, &retired);
    unlock(true);
    release(retired);
}

void pool_wait_and_unlock(struct goal *goal)
{
    struct job *retired = NULL;
    uint64_t spin_deadline_ns = 0;
    while (!goal->is_reached(goal)) {
        struct job *job = take_job(goal);
        if (job) {
            run(job, &retired);
            spin_deadline_ns = 0;
        } else {
            idle(goal, &spin_deadline_ns, &retired);
        }
    }
    unlock(false);
    release(retired);
}
