/* Whether one command waits for another, however indirectly. */
#ifndef BELAY_GUARD_ORDER_ANCESTRY_H
#define BELAY_GUARD_ORDER_ANCESTRY_H

#include "guard/order/command.h"

/* A walk from some commands to the unretired ones that they wait for. It chains them through
 * `next_to_visit`, so only one walk can be under way. */
struct walk {
    struct guarded_command *first, *last;
    uint64_t mark;
    uint64_t least_number; /* commands before this one are left out */
    size_t length;
};

struct walk walk_begin(void);
void walk_add(struct walk *walk, struct guarded_command *command);
/* Adds what `command` waits for directly. */
void walk_add_awaited(struct walk *walk, const struct guarded_command *command);

/* False only if `later` certainly does not wait for `earlier`. Neither is retired. */
bool ancestry_may_follow(struct guarded_command *later, const struct guarded_command *earlier);

#endif
