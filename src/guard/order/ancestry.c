#include "guard/order/ancestry.h"

/* Bounds the time that one question takes. A search that gets this far gives up. */
enum { LONGEST_SEARCH = 2048 };

struct walk walk_begin(void)
{
    static uint64_t latest_mark;
    return (struct walk){.mark = ++latest_mark};
}

void walk_add(struct walk *walk, struct guarded_command *command)
{
    if (command->mark == walk->mark || command->is_retired || command->is_user_event ||
        command->number < walk->least_number)
        return;
    command->mark = walk->mark;
    command->next_to_visit = NULL;
    *(walk->last ? &walk->last->next_to_visit : &walk->first) = command;
    walk->last = command;
    walk->length++;
}

void walk_add_awaited(struct walk *walk, const struct guarded_command *command)
{
    ARRAY_FOR_EACH(earlier, &command->waits)
        walk_add(walk, *earlier);
    if (!command->follows_all)
        return;
    const struct link *head = &command->queue->commands;
    uint64_t least_number = walk->least_number;
    for (struct link *link = (command->number ? &command->in_queue : head)->previous; link != head;
         link = link->previous) {
        struct guarded_command *earlier = LIST_ITEM(link, struct guarded_command, in_queue);
        if (earlier->number < least_number)
            break;
        if (earlier->number > command->horizon)
            continue;
        walk_add(walk, earlier);
        /* It waits for all before it, so the walk reaches those through it. The exceptions are
         * commands that other threads enqueued while its own call was in progress. */
        if (earlier->follows_all)
            least_number = MAX(least_number, earlier->horizon + 1);
    }
}

static bool is_among(const struct guarded_command *command, struct ancestors ancestors)
{
    return command->queue == ancestors.queue &&
           (command->number <= ancestors.through || command->number == ancestors.number);
}

/* Whether `command` is `earlier`, or is known without a search to wait for it. */
static bool find_known(const struct guarded_command *command, const struct guarded_command *earlier,
                       struct ancestors *found)
{
    *found = (struct ancestors){command->queue, command->follows_all ? command->horizon : 0,
                                command->number};
    for (size_t i = 0; !is_among(earlier, *found); i++) {
        if (i == command->known.count)
            return false;
        *found = command->known.items[i];
    }
    return true;
}

bool ancestry_may_follow(struct guarded_command *later, const struct guarded_command *earlier)
{
    struct walk walk = walk_begin();
    walk_add(&walk, later);
    walk.least_number = earlier->number;
    for (const struct guarded_command *step = walk.first; step; step = step->next_to_visit) {
        struct ancestors found;
        if (find_known(step, earlier, &found)) {
            /* The next command of the queue will probably ask much the same. */
            if (step != later)
                ARRAY_PUSH(&later->known, found);
            return true;
        }
        if (walk.length > LONGEST_SEARCH)
            return true;
        walk_add_awaited(&walk, step);
    }
    return false;
}
