/* Bounds the guard's records of a program that never waits.
 *
 * A command's pins must stay for as long as it may run, so only a command that the driver has
 * finished can be forgotten. The guard learns that from a marker of its own, which it puts in a
 * queue that has grown long. The latest commands are kept even so, so that their findings do not
 * depend on timing. */
#ifndef BELAY_GUARD_ORDER_BACKLOG_H
#define BELAY_GUARD_ORDER_BACKLOG_H

#include "guard/order/command.h"

/* For a command in a queue that no user event holds back, and for when it is retired. */
void backlog_add(struct guarded_command *command);
void backlog_remove(struct guarded_command *command);

/* Retires the commands for which `is_over` holds, and those that they wait for. */
void backlog_retire_if(bool (*is_over)(const struct guarded_command *command, const void *subject),
                       const void *subject);

/* After an enqueue, and before the release of a queue. Both may drop the lock. */
void backlog_trim(struct call *call, struct guarded_queue *queue);
void backlog_note_release(struct call *call, struct guarded_queue *queue);

#endif
