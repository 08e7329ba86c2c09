#include "guard/order/access.h"

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/host/backing.h"
#include "guard/order/ancestry.h"
#include "guard/order/mapping.h"

/* Bounds on the earlier accesses that a new one is compared with: those that it may race with, and
 * reads that it may stand for from now on. */
enum { MOST_CONFLICTS = 2048, MOST_READS_REPLACED = 8 };

static bool is_checking_races(void)
{
    return guard_is_checking(KIND_QUEUE_RACE) && !guard.may_miss_order;
}

static bool is_worth_keeping(const struct guarded_mem *mem)
{
    return is_checking_races() || mem->root->mapped[ACCESS_READ].root ||
           mem->root->mapped[ACCESS_WRITE].root;
}

bool access_is_of_interest(const struct guarded_mem *mem)
{
    return mem->root->host_pin || is_worth_keeping(mem);
}

void access_note_use(struct call *call, struct guarded_mem *mem)
{
    struct record *object = &mem->object;
    do {
        struct use *use = alloc_resize(NULL, 1, sizeof *use);
        if (!use) {
            command_lose_sight();
            return;
        }
        *use = (struct use){.next_of_command = call->command->uses,
                            .command = call->command,
                            .mem = record_hold(object)};
        list_insert(&use->mem->uses, &use->of_mem);
        use->mem->use_count++;
        call->command->uses = use;
    } while ((object = object->parent) && object->type == OBJECT_MEM);
}

static void add_access(struct call *call, struct access access)
{
    struct guarded_mem *mem = access.mem;
    access.box.offset = saturating_add(access.box.offset, mem->offset);
    /* Unmapping needs nothing of the host's memory that the mapping did not. */
    if (!call_is(call, API_clEnqueueUnmapMemObject))
        backing_use(call, mem, access.box, access.use == ACCESS_WRITE);
    struct access *added = is_worth_keeping(mem) ? alloc_resize(NULL, 1, sizeof *added) : NULL;
    if (!added)
        return;
    *added = access;
    record_hold(&mem->object);
    added->command = call->command;
    added->next_of_command = call->command->accesses;
    call->command->accesses = added;
}

void access_note(struct call *call, struct guarded_mem *mem, struct box box, enum access_use use)
{
    access_note_use(call, mem);
    if (use == ACCESS_WRITE)
        mem_note_write(mem, box);
    if (access_is_of_interest(mem))
        add_access(call, (struct access){.mem = mem, .box = box, .use = use, .argument = -1});
}

void access_note_argument(struct call *call, struct guarded_mem *mem, unsigned index,
                          enum access_use use)
{
    add_access(call, (struct access){.mem = mem,
                                     .box = box_of_range(0, mem->size_bytes),
                                     .use = use,
                                     .argument = (int)index});
}

void access_note_mapping(struct call *call, struct guarded_mem *mem, struct box box,
                         enum access_use use)
{
    access_note_use(call, mem);
    if (use == ACCESS_WRITE)
        mem_note_write(mem, box);
    add_access(call, (struct access){
                         .mem = mem, .box = box, .use = use, .argument = -1, .is_mapping = true});
}

const char *access_verb(const struct access *access)
{
    if (access->argument >= 0)
        return access->use == ACCESS_WRITE ? "may write" : "may read";
    return access->use == ACCESS_WRITE ? "writes" : "reads";
}

static void describe_access(struct draft *draft, const struct access *access)
{
    char name[COMMAND_NAME_BYTES];
    draft_add(draft, "%s %s ", command_name(access->command, name), access_verb(access));
    if (access->argument >= 0)
        draft_add(draft, "it through argument %d", access->argument);
    else
        draft_add(draft, "bytes %zu to %zu", access->box.offset,
                  access->box.offset + box_extent(access->box) - 1);
}

/* Which part of a buffer a kernel touches is not known, so it may keep clear of a partial transfer
 * or of another kernel. */
static bool is_certain(const struct access *a, const struct access *b)
{
    if (a->argument >= 0)
        return b->argument < 0 && box_covers(b->box, a->box);
    return b->argument < 0 || box_covers(a->box, b->box);
}

static void report_race(const struct access *earlier, const struct access *later)
{
    char first[COMMAND_NAME_BYTES], second[COMMAND_NAME_BYTES];
    const char *other = command_name(earlier->command, first);
    struct draft *draft = draft_open(
        KIND_QUEUE_RACE, is_certain(earlier, later) ? SEVERITY_ERROR : SEVERITY_WARNING,
        later->command->site, "nothing orders %s after %s, and they share a memory object",
        command_name(later->command, second), other);
    draft_label(draft, "enqueued");
    describe_access(draft, earlier);
    draft_add(draft, ", and ");
    describe_access(draft, later);
    draft_add(draft, earlier->command->queue == later->command->queue ? ", on an out-of-order queue"
                                                                      : ", on another queue");
    draft_hint(draft, "put the first command's event in the second's wait list");
    draft_relate(draft, earlier->command->site, "%s enqueued", other);
    draft_relate(draft, later->mem->object.created, "memory object created");
}

static bool is_ordered(const struct guarded_command *earlier, struct guarded_command *command)
{
    if (earlier->queue == command->queue && !command->queue->is_out_of_order)
        return true;
    /* A blocking command is recorded late, after commands that may well have waited for it. */
    if (command->is_blocking && earlier->number > command->horizon)
        return true;
    return ancestry_may_follow(command, earlier);
}

/* Compares `access` with the earlier ones of one sort. True if it has reported a race. */
static bool compare(const struct access *access, enum access_use sort, uintptr_t end)
{
    const struct guarded_queue *queue = access->command->queue;
    bool is_conflict = access->use == ACCESS_WRITE || sort == ACCESS_WRITE;
    size_t left = is_conflict ? MOST_CONFLICTS : MOST_READS_REPLACED;
    INTERVALS_FOR_EACH(node, &access->mem->root->accesses[sort], access->box.offset, end) {
        const struct access *other = INTERVAL_ITEM(node, struct access, of_root);
        if (!left--)
            break;
        if (other->command == access->command || !box_overlaps(other->box, access->box) ||
            (!is_conflict && (other->command->queue != queue || queue->is_out_of_order)))
            continue;
        if (!is_ordered(other->command, access->command)) {
            report_race(other, access);
            return true;
        }
        /* Whatever races with the older access now races with this one too. */
        if ((access->use == ACCESS_WRITE || sort == ACCESS_READ) &&
            box_covers(access->box, other->box))
            intervals_remove(node);
    }
    return false;
}

static void check_races(struct access *access)
{
    uintptr_t end = saturating_add(access->box.offset, box_extent(access->box));
    if (!compare(access, ACCESS_WRITE, end))
        compare(access, ACCESS_READ, end);
    intervals_insert(&access->mem->root->accesses[access->use], &access->of_root,
                     access->box.offset, end);
}

void access_activate_all(struct guarded_command *command)
{
    for (struct access *access = command->accesses; access; access = access->next_of_command) {
        if (!access->is_mapping)
            mapping_check_use(access);
        if (is_checking_races() && !command->has_failed)
            check_races(access);
    }
}

void access_forget_all(struct guarded_command *command)
{
    for (struct access *access; (access = command->accesses);) {
        command->accesses = access->next_of_command;
        intervals_remove(&access->of_root);
        record_drop(&access->mem->object);
        free(access);
    }
    for (struct use *use; (use = command->uses);) {
        command->uses = use->next_of_command;
        list_remove(&use->of_mem);
        record_drop(&use->mem->object);
        free(use);
    }
}
