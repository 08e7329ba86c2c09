#include "guard/lock.h"

#include <pthread.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "guard/call.h"
#include "guard/draft.h"

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t change = PTHREAD_COND_INITIALIZER;
static struct resource *unused_resources;

void guard_lock(void)
{
    pthread_mutex_lock(&lock);
}

void guard_unlock(void)
{
    struct resource *unused = unused_resources;
    if (unused)
        unused_resources = NULL;
    pthread_mutex_unlock(&lock);
    drafts_publish();
    upcalls.finish_releases();
    for (struct resource *resource; (resource = unused);) {
        unused = resource->next_unused;
        struct interruption interruption = call_begin_own();
        resource->destroy(resource);
        call_continue(interruption);
    }
}

void guard_unlock_after_fork(bool is_child)
{
    if (is_child)
        change = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pthread_mutex_unlock(&lock);
}

bool guard_sleep(uint64_t duration_ns)
{
    CANCEL_DEFER_IN_SCOPE();
    struct timespec end = clock_timespec(clock_now_ns() + duration_ns);
    return !pthread_cond_clockwait(&change, &lock, CLOCK_MONOTONIC, &end);
}

void guard_wake(void)
{
    pthread_cond_broadcast(&change);
}

void *resource_hold(void *resource)
{
    if (resource)
        ((struct resource *)resource)->holds++;
    return resource;
}

void resource_drop(void *resource)
{
    struct resource *dropped = resource;
    if (dropped && !--dropped->holds)
        dropped->destroy(dropped);
}

void resource_drop_later(void *resource)
{
    struct resource *dropped = resource;
    if (!dropped || --dropped->holds)
        return;
    dropped->next_unused = unused_resources;
    unused_resources = dropped;
}
