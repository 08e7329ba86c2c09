/* A program may leave all of its objects to the end of the process, so being alive at exit is not
 * enough. An object has leaked if the program tidied up around it, or if its call site has left so
 * many behind that it is losing them as it goes. */
#include "guard/objects/leak.h"

#include "base/array.h"
#include "base/fork.h"
#include "guard/draft.h"
#include "guard/objects/queue.h"
#include "report/session.h"

enum { PILE_OF_OBJECTS = 16 };

static unsigned own_generation; /* a forked child's objects are its parent's to release */

static bool is_left_over(const struct record *object)
{
    if (!object->references || object->is_adopted || !object->created)
        return false;
    const struct guarded_command *command =
        object->type == OBJECT_EVENT ? ((const struct guarded_event *)object)->command : NULL;
    return !command || command->is_retired || (object->context && object->context->is_tidied);
}

static int compare_origins(const void *first, const void *second)
{
    const struct record *a = *(struct record *const *)first, *b = *(struct record *const *)second;
    if (a->created != b->created)
        return a->created->number < b->created->number ? -1 : 1;
    return (int)a->type - (int)b->type;
}

static void report_group(struct record *const *objects, size_t count)
{
    size_t leaked = 0, total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct record *object = objects[i];
        if (count < PILE_OF_OBJECTS && !(object->context && object->context->is_tidied))
            continue;
        leaked++;
        if (object->type == OBJECT_MEM && object->parent == object->context)
            total_bytes += ((const struct guarded_mem *)object)->size_bytes;
    }
    if (!leaked)
        return;
    struct draft *draft =
        draft_open(KIND_LEAK, SEVERITY_WARNING, objects[0]->created, "%zu %s%s never released",
                   leaked, record_noun(objects[0]->type), leaked == 1 ? " was" : "s were");
    draft_label(draft, "created");
    draft_count(draft, leaked);
    if (total_bytes)
        draft_add(draft, "%zu bytes in all", total_bytes);
    if (objects[0]->type == OBJECT_EVENT)
        draft_hint(draft, "release each event that a command gives, or pass NULL to get none");
}

static void report_all(void)
{
    if (own_generation != fork_generation() || current_call)
        return;
    OWNED ARRAY(struct record *) left = { 0 };
    WITH_LOCK() {
        MAP_FOR_EACH(entry, record_map())
            if (is_left_over(entry->value))
                ARRAY_PUSH(&left, entry->value);
        if (left.count)
            qsort((void *)left.items, left.count, sizeof *left.items, compare_origins);
        for (size_t first = 0, end = 0; first < left.count; first = end) {
            while (end < left.count &&
                   !compare_origins((void *)&left.items[first], (void *)&left.items[end]))
                end++;
            report_group(left.items + first, end - first);
        }
    }
    session_count_unfinished(UNFINISHED_LEAK_CHECKS, -1);
}

void leak_schedule(void)
{
    session_count_unfinished(UNFINISHED_LEAK_CHECKS, 1);
    own_generation = fork_generation();
    finding_set_last_check(report_all);
}
