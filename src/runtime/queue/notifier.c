#include "runtime/queue/notifier.h"

#include <limits.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/futex.h"
#include "base/thread.h"
#include "cpu/pool.h"

enum { SETTLE_NS = 50 * 1000 * 1000 };

static struct notifier {
    struct link due; /* oldest first */
    bool is_started;
    atomic_uint posted, returned; /* counts, and futex words */
    atomic_uint stuck;            /* the number of the last call that outlasted a wait for it */
} notifier = {.due = LIST_EMPTY(notifier.due)};

static _Thread_local bool is_notifier_thread;

static void *deliver(void *unused)
{
    is_notifier_thread = true;
    for (;;) {
        while (notifier.posted == notifier.returned)
            futex_wait(&notifier.posted, notifier.returned, 0);
        pool_lock();
        struct notice *notice = LIST_FIRST(&notifier.due, struct notice, link);
        list_remove(&notice->link);
        pool_unlock();
        notice->callback(object_handle(notice->event), notice->status, notice->user_data);
        object_drop(notice->event);
        free(notice);
        notifier.returned++;
        futex_wake(&notifier.returned, INT_MAX);
    }
    return unused;
}

/* Callbacks that were due at the fork run in the parent, so the child forgets them. */
static void reset_in_child(void)
{
    notifier = (struct notifier){.due = LIST_EMPTY(notifier.due)};
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, reset_in_child);
}

bool notifier_start(void)
{
    if (!notifier.is_started)
        notifier.is_started = thread_start("belay-callback", 0, deliver, NULL);
    return notifier.is_started;
}

void notifier_post(struct notice *notice)
{
    list_insert(&notifier.due, &notice->link);
    notifier.posted++;
    futex_wake(&notifier.posted, 1);
}

void notifier_settle(void)
{
    unsigned due = notifier.posted, returned = notifier.returned;
    if (due == returned || is_notifier_thread)
        return;
    pool_lock();
    notifier_start(); /* again, if this is the child of a fork */
    pool_unlock();
    uint64_t deadline_ns = clock_now_ns() + SETTLE_NS;
    while ((int)(due - returned) > 0 && notifier.stuck != returned + 1) {
        futex_wait(&notifier.returned, returned, deadline_ns);
        if (notifier.returned != returned)
            deadline_ns = clock_now_ns() + SETTLE_NS;
        else if (clock_now_ns() >= deadline_ns)
            notifier.stuck = returned + 1;
        returned = notifier.returned;
    }
}
