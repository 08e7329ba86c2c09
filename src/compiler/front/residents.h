/* Clang and lld take longer to start than to do a small job, since the dynamic linker has hundreds
 * of thousands of addresses to relocate. So each is started once for a server, as a resident: it
 * stops short of main(), and forks for each run. compiler/resident.c is that end.
 *
 * A resident only saves time. If it is missing or has died, the tool is started in the usual way.
 */
#ifndef BELAY_COMPILER_FRONT_RESIDENTS_H
#define BELAY_COMPILER_FRONT_RESIDENTS_H

#include <stdbool.h>

#include "base/spawn.h"

/* An order is one packet on the resident's standard input. It has the sender's pid_t, and then the
 * words of the command, each with its NUL. These descriptors come with it: */
enum {
    ORDER_FD_ANSWER, /* a socket for one byte when the run starts, and then its wait status */
    ORDER_FD_FOLDER,
    ORDER_FD_FIRST_OWN, /* the tool's descriptor 0, and so on */
};
enum { ORDER_MAX_FDS = 250, ORDER_MAX_BYTES = 1 << 16 };

/* For the server to call before it forks any worker. It starts nothing. */
void residents_open(void);
/* Starts the resident of the tool at `path`, unless another worker has. It takes on the caller's
 * limits and priority for good. */
void residents_start(const char *path, const char *const *envp);
/* Runs a tool to its end, in the caller's folder and process group. False if it has not run. */
bool residents_run(const struct spawn_request *request, int *status);

#endif
