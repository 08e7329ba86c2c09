#ifndef BELAY_BASE_THREAD_H
#define BELAY_BASE_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Starts a detached thread that blocks all but faults from its first instruction, so that it never
 * takes a signal meant for the application. `name` has at most 15 bytes; a `stack_bytes` of 0 is
 * the system's default. */
bool thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *data);

/* Whether thread_start() started that thread of this process. */
bool thread_is_own(pid_t thread);

#endif
