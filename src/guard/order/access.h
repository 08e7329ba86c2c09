/* What each command does to memory objects, for mapped-use and queue-race. */
#ifndef BELAY_GUARD_ORDER_ACCESS_H
#define BELAY_GUARD_ORDER_ACCESS_H

#include "guard/order/command.h"

/* A command keeps a memory object in being. */
struct use {
    struct use *next_of_command;
    struct link of_mem;
    struct guarded_command *command;
    struct guarded_mem *mem; /* held */
};

struct access {
    struct access *next_of_command;
    struct interval of_root;
    struct guarded_command *command;
    struct guarded_mem *mem; /* held */
    struct box box;          /* in the root */
    enum access_use use;
    int argument;    /* the kernel's, which may touch any part of the box or none; otherwise -1 */
    bool is_mapping; /* a map or an unmap */
};

/* False if no check needs to know what is done to `mem`, but only that it is used. */
bool access_is_of_interest(const struct guarded_mem *mem);

/* Each adds to the call's command. `box` is in `mem`. Only an argument needs its use noted apart.
 */
void access_note_use(struct call *call, struct guarded_mem *mem);
void access_note(struct call *call, struct guarded_mem *mem, struct box box, enum access_use use);
void access_note_argument(struct call *call, struct guarded_mem *mem, unsigned index,
                          enum access_use use);
void access_note_mapping(struct call *call, struct guarded_mem *mem, struct box box,
                         enum access_use use);

/* Checks the command's accesses, once no user event holds it back: until then, the host can still
 * order it by setting that event late. */
void access_activate_all(struct guarded_command *command);
void access_forget_all(struct guarded_command *command);

/* "writes", "may read" and so on. */
const char *access_verb(const struct access *access);

#endif
