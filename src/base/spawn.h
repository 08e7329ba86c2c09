/* Starting other programs from inside somebody else's process, whatever state that is in. */
#ifndef BELAY_BASE_SPAWN_H
#define BELAY_BASE_SPAWN_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct spawn_request {
    const char *const *argv; /* argv[0] is the program's path */
    const char *const *envp; /* NULL for an empty environment */
    /* The child's descriptor i is fds[i], or /dev/null where that is negative. It has no others. */
    const int *fds;
    size_t fd_count;
    bool has_own_group; /* a process group of its own, out of reach of the terminal's signals */
};

/* The child starts with every signal unblocked and at its default. -1 on failure, with errno set.
 */
pid_t spawn_start(const struct spawn_request *request);

/* The child's wait status, or -1 if the application ignores SIGCHLD or reaped the child first. */
int spawn_wait(pid_t child);

#endif
