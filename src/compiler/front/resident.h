/* Clang takes longer to start than to compile a small program, since the dynamic linker has
 * hundreds of thousands of addresses to relocate. So it is started once for a server, as a
 * resident: it stops short of main(), and forks for each run. resident_main.c is that end.
 *
 * The resident only saves time. If it is missing or has died, Clang is started in the usual way. */
#ifndef BELAY_COMPILER_FRONT_RESIDENT_H
#define BELAY_COMPILER_FRONT_RESIDENT_H

#include <stdbool.h>

#include "base/spawn.h"

/* An order is one packet on the resident's standard input. It has the sender's pid_t, and then the
 * words of the command, each with its NUL. These descriptors come with it: */
enum {
    ORDER_FD_ANSWER, /* a socket for one byte when the run starts, and then its wait status */
    ORDER_FD_FOLDER,
    ORDER_FD_FIRST_OWN, /* Clang's descriptor 0, and so on */
};
enum { ORDER_MAX_FDS = 250, ORDER_MAX_BYTES = 1 << 16 };

/* For the server to call before it forks any worker. It starts nothing. */
void resident_open(void);
/* Runs Clang to its end, in the caller's folder and process group. False if it has not run. The
 * first worker to call this starts the resident, which keeps its limits and `envp`. */
bool resident_run(const struct spawn_request *request, int *status);

#endif
