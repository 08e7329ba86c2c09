/* Counts the threads that each thread has joined, which orders it after all that they did. */
#include <pthread.h>
#include <threads.h>

#include "entry/preload/preload.h"

static _Thread_local unsigned join_count;

unsigned joins_count(void)
{
    return join_count;
}

typedef int posix_join(pthread_t thread, void **result);
typedef int c11_join(thrd_t thread, int *result);

static posix_join *next_pthread_join(void)
{
    return NEXT(pthread_join);
}

static c11_join *next_thrd_join(void)
{
    return NEXT(thrd_join);
}

/* A look-up takes the dynamic linker's lock. At the first join, a constructor that waits for the
 * joining thread may be holding that. */
__attribute__((constructor)) static void find_next_joins(void)
{
    next_pthread_join();
    next_thrd_join();
}

EXPORTED int pthread_join(pthread_t th, void **thread_return)
{
    join_count++;
    return next_pthread_join()(th, thread_return);
}

EXPORTED int thrd_join(thrd_t thr, int *res)
{
    join_count++;
    return next_thrd_join()(thr, res);
}
