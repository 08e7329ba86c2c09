/* Pages that the program has unmapped while a command needed them. They are listed until they are
 * really unmapped, or until the program maps something else there, which must then be left alone.
 */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "entry/preload/preload.h"

enum { MOST_RANGES = 4096 };

static struct range {
    uintptr_t start, end;
} ranges[MOST_RANGES]; /* they do not overlap */
static atomic_size_t range_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigset_t holders_mask;

/* Signals are blocked meanwhile, because a handler may map memory. */
static void lock_ranges(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&lock);
    holders_mask = before;
}

static void unlock_ranges(void)
{
    sigset_t before = holders_mask;
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* A list that another thread had half changed is dropped, and its pages stay mapped. */
static void check_lock_in_child(void)
{
    if (pthread_mutex_trylock(&lock))
        range_count = 0;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    pthread_atfork(NULL, NULL, check_lock_in_child);
}

static bool append(uintptr_t start, uintptr_t end)
{
    bool has_room = range_count < MOST_RANGES;
    if (has_room && start < end)
        ranges[range_count++] = (struct range){start, end};
    return has_room;
}

bool deferred_add(uintptr_t start, uintptr_t end)
{
    lock_ranges();
    bool is_added = append(start, end);
    unlock_ranges();
    return is_added;
}

void deferred_remove(uintptr_t start, uintptr_t end, bool should_unmap)
{
    if (!range_count)
        return;
    ERRNO_KEEP_IN_SCOPE();
    lock_ranges();
    for (size_t i = range_count; i--;) {
        struct range range = ranges[i], part = {MAX(range.start, start), MIN(range.end, end)};
        if (part.start >= part.end)
            continue;
        /* Before the list can look empty to a thread that is about to map there. */
        if (should_unmap)
            syscall(SYS_munmap, part.start, part.end - part.start);
        append(range.start, part.start);
        append(part.end, range.end);
        ranges[i] = ranges[range_count - 1];
        range_count--;
    }
    unlock_ranges();
}

bool deferred_has(uintptr_t address)
{
    if (!range_count)
        return false;
    bool is_found = false;
    lock_ranges();
    for (size_t i = 0; i < range_count && !is_found; i++)
        is_found = ranges[i].start <= address && address < ranges[i].end;
    unlock_ranges();
    return is_found;
}
