/* Descriptors of our own in somebody else's process. */
#ifndef BELAY_BASE_FD_H
#define BELAY_BASE_FD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Takes `fd` and gives it back with a number above 2, so that an application which has closed its
 * standard streams does not print into it. A negative `fd` passes through. */
int fd_above_streams(int fd);

/* A close-on-exec file in memory with these contents, or -1 with errno set. */
int fd_from_bytes(const char *name, const void *data, size_t size_bytes);

/* Whether `ulimit -f` lets a file of this size be written whole. */
bool fd_is_size_allowed(size_t size_bytes);

/* Waits until `fd` has one of the poll() `events`, or has been hung up. False, with errno
 * ETIMEDOUT, once clock_now_ns() passes the deadline. */
bool fd_await(int fd, short events, uint64_t deadline_ns);

#endif
