/* Counts the threads that each thread has joined, which orders it after all that they did. */
#include <pthread.h>

#include "entry/preload/preload.h"

static _Thread_local unsigned join_count;

unsigned joins_count(void)
{
    return join_count;
}

EXPORTED int pthread_join(pthread_t th, void **thread_return)
{
    join_count++;
    return NEXT(pthread_join)(th, thread_return);
}
