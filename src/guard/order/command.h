/* The commands that the host does not yet know to have finished, and the order among them.
 *
 * A command is retired when the host has waited for it, or for one that follows it, so findings do
 * not depend on timing. See backlog.h for a host that never waits. */
#ifndef BELAY_GUARD_ORDER_COMMAND_H
#define BELAY_GUARD_ORDER_COMMAND_H

#include "guard/objects/queue.h"

void queue_note_flush(struct guarded_queue *queue);

struct guarded_command *command_hold(struct guarded_command *command);
void command_drop(struct guarded_command *command); /* accepts NULL */

/* Writes "kernel 'blur'" or the call's name. */
enum { COMMAND_NAME_BYTES = 96 };
const char *command_name(const struct guarded_command *command, char name[COMMAND_NAME_BYTES]);

/* The life of call->command. `event` points to the call's own parameter, if it has one. */
void command_open(struct call *call, size_t wait_count, const cl_event *waits, cl_event **event,
                  bool is_blocking);
void command_open_wait(struct call *call, struct guarded_queue *queue, size_t count,
                       const cl_event *events);
void command_make_marker(struct call *call);
void command_make_barrier(struct call *call);
void command_admit(struct call *call);
void command_submit(struct call *call);

void command_create_user_event(struct call *call, struct guarded_event *event);
/* For an event whose record ends. Nothing can set it any more, so if it is an unset user event the
 * commands behind it, which hold it in turn, are given up. */
void command_drop_of_event(struct guarded_command *command);
/* Before the driver, which may run the commands and their callbacks within the call. */
void command_set_user_event(struct guarded_command *user, cl_int status);

/* The gated command or user event that `command` waits for directly, or NULL. */
struct guarded_command *command_find_gate(const struct guarded_command *command);

/* The host now knows that `command`, and so all that it waits for, has finished. Accepts NULL. */
void command_observe(struct guarded_command *command);
/* Likewise that it has started. */
void command_observe_start(struct guarded_command *command);
/* Likewise for the commands that use an object, whose destructor the driver has called. */
void command_observe_users(struct record *object);
/* Likewise for those that use the SVM allocation at `pointer`. */
void command_observe_svm_users(const void *pointer);
/* Retires the commands of a walk, and all that they wait for. With `has_finished`, the host has
 * just learnt that they are over; otherwise they ended at some time. */
struct walk;
void command_retire_all(struct walk *walk, bool has_finished);
/* The program can now learn of progress in ways that the guard does not see. */
void command_lose_sight(void);

#endif
