/* The order of commands: when each may start, what follows when it ends, and waiting for that.
 * All of this state is under the pool's lock. */
#ifndef BELAY_RUNTIME_QUEUE_SCHEDULE_H
#define BELAY_RUNTIME_QUEUE_SCHEDULE_H

#include "runtime/queue/command.h"

/* These take the lock. A wait reports, once, a failure on the queue up to what it waited for. */

/* Puts a command in its queue, and takes over one hold on it. */
cl_int schedule_command(struct command *command, bool is_blocking);
cl_int schedule_wait(struct event *event);
cl_int schedule_finish(struct queue *queue);
/* In the child of a fork, starts threads for the commands and compilations that it inherited. It is
 * for the calls after which those must go on although no thread waits. */
void schedule_resume(void);

/* These need the lock. */

void schedule_advance_event(struct event *event, cl_int status);
void schedule_end_event(struct event *event, cl_int status);
/* `failure` is NULL unless the command failed by its own doing. */
void schedule_retire(struct command *command, const char *failure);

#endif
