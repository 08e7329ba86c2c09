/* Whether any of the application's threads can still do something. */
#ifndef BELAY_GUARD_ORDER_THREADS_H
#define BELAY_GUARD_ORDER_THREADS_H

#include "guard/call.h"

/* 0 if a thread is running, or waits for something that time, a file or another process can bring
 * about. Otherwise a number that changes whenever one has been woken in between. Belay's threads, a
 * driver's that are at rest, and those that `is_stuck` accepts, are left out. */
uint64_t threads_count_idle_switches(bool (*is_stuck)(pid_t thread));

/* Whether the calling thread is the only one that can be running the application's code. */
bool threads_is_alone(void);

bool threads_is_asleep(pid_t thread);

/* A signal that may come from outside the process or from a timer, and has a handler; or 0. */
int threads_find_handled_signal(void);

#endif
