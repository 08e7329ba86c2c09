/* Traces the processes that use a vendor's driver, to see a crashing thread before it goes. */
#ifndef BELAY_CLI_RUN_TRACER_H
#define BELAY_CLI_RUN_TRACER_H

#include <sys/types.h>

/* Answers each process that has asked for a tracer. Where the system forbids it, it runs without.
 */
void tracer_attach_to_newcomers(void);

/* Lets a stopped thread go on as if it were not traced. `status` is from waitpid(). */
void tracer_handle_stop(pid_t thread, int status);

#endif
