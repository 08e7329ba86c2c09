#ifndef BELAY_BASE_THREAD_H
#define BELAY_BASE_THREAD_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Every signal but those of faults, which would kill the process if they were blocked, even where
 * the application has a handler that mends the cause. */
void thread_fill_mask(sigset_t *mask);

/* Starts a detached thread that blocks those signals from its first instruction, so that it never
 * takes one meant for the application. `name` has at most 15 bytes; a `stack_bytes` of 0 is the
 * system's default. */
bool thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *data);

/* Whether thread_start() started that thread of this process. */
bool thread_is_own(pid_t thread);

#endif
