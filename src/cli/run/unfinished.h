/* Checks that were under way when the program ended, and so have no result. */
#ifndef BELAY_CLI_RUN_UNFINISHED_H
#define BELAY_CLI_RUN_UNFINISHED_H

#include <sys/types.h>

/* Reports them as `unchecked` findings of `program`. */
void unfinished_report(pid_t program);

#endif
