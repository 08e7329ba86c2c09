/* Weighs the evidence of an area, and puts findings into words. */
#include "guard/custody/area.h"

#include <gnu/libc-version.h>
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/loaded.h"
#include "guard/draft.h"

enum {
    MOST_TOUCHES = 6,
    /* How far past its own data a vectorised strlen() or memchr() may read. */
    OVERREAD_BYTES = 256,
    /* A number that the host stores may leave this many of its bytes as they were. */
    NUMBER_GAP_BYTES = 7,
    /* After this many, an instruction that is seen again gets the stack that it had before. */
    MOST_STACK_WALKS = 64,
};

enum deed { DEED_READS, DEED_WRITES, DEED_USES };

struct offence {
    enum deed deed;
    uintptr_t address;         /* 0 if unknown */
    const struct touch *touch; /* or NULL */
};

static const char *const verbs[] = {"reads", "writes to", "uses"};

/* ---- Samples ---- */

static bool has(const struct stretches *set, uintptr_t address)
{
    return stretches_overlap(set, address, address + 1);
}

static bool is_near_neighbours(const struct area *area, struct stretch closed, uintptr_t address)
{
    bool is_padded = !area->is_vendors && (area->sort == AREA_SVM || area->sort == AREA_VIEW);
    return (address - closed.start < OVERREAD_BYTES &&
            !(is_padded && closed.start == area->bytes.start)) ||
           (closed.end - address <= OVERREAD_BYTES &&
            !(is_padded && closed.end == area->bytes.end));
}

/* The C library reads around its data all the time, so it must have been given this very memory. */
static bool is_stray_read(const struct sample *sample, struct stretch closed)
{
    const struct sampled_registers *registers = &sample->stack.registers;
    return loaded_file_at((void *)registers->program_counter) ==
               loaded_file_at(gnu_get_libc_version()) &&
           registers->first_argument != closed.start && registers->second_argument != closed.start;
}

static bool is_in_use(const struct area *area, uintptr_t address)
{
    ARRAY_FOR_EACH(user, &area->users)
        for (const struct pin *pin = (*user)->pins; pin; pin = pin->next_of_command)
            if (box_overlaps(pin->box, box_of_range(address, 1)))
                return true;
    return false;
}

static void keep_touch(struct area *area, const struct sample *sample, bool is_doubtful)
{
    struct touch *place = NULL;
    ARRAY_FOR_EACH(touch, &area->touches) {
        if (touch->sample.address == sample->address)
            return;
        place = touch->is_doubtful && !is_doubtful ? touch : place;
    }
    if (area->touches.count < MOST_TOUCHES &&
        ARRAY_RESERVE(&area->touches, area->touches.count + 1))
        place = &area->touches.items[area->touches.count++];
    if (place) {
        place->sample = *sample;
        place->is_doubtful = is_doubtful;
    }
}

void judge_sample(const struct sample *sample)
{
    uintptr_t address = sample->address;
    AREAS_FOR_EACH(area) {
        if (area->settler || !has(sample->is_write ? &area->guarded : &area->closed, address) ||
            (area->sort == AREA_HOST_PTR && !area->is_resting && !is_in_use(area, address)))
            continue;
        bool is_doubtful = false;
        if (!sample->is_write) {
            struct stretch closed = area->closed.items[stretches_find(&area->closed, address)];
            is_doubtful = is_near_neighbours(area, closed, address);
            if (is_doubtful && is_stray_read(sample, closed))
                continue;
        }
        keep_touch(area, sample, is_doubtful);
    }
}

static const struct callsite *site_of(const struct touch *touch)
{
    static struct map sites; /* by program counter */
    static unsigned walk_count;
    const void *key = (const void *)touch->sample.stack.registers.program_counter;
    const struct callsite *site = walk_count < MOST_STACK_WALKS ? NULL : map_get(&sites, key);
    if (site)
        return site;
    walk_count++;
    site = stack_copy_walk(&touch->sample.stack);
    map_put(&sites, key, (void *)site);
    return site;
}

/* The surest of those in `set`; or NULL. A watchpoint's address is the start of its word. */
static const struct touch *find_touch(const struct area *area, const struct stretches *set)
{
    const struct touch *found = NULL;
    ARRAY_FOR_EACH(touch, &area->touches)
        if (stretches_overlap(set, touch->sample.address, touch->sample.address + sizeof(long)) &&
            (!found || (found->is_doubtful && !touch->is_doubtful)))
            found = touch;
    return found;
}

/* ---- Words ---- */

static const struct loan *find_loan(const struct area *area, struct stretch bytes)
{
    const struct loan *found = NULL;
    ARRAY_FOR_EACH(loan, &area->loans)
        if (stretch_meets(loan->bytes, bytes) && (!found || loan->is_granted))
            found = loan;
    return found;
}

static const struct callsite *present_site(void)
{
    return current_call ? callsite_current() : NULL;
}

/* Without a sample, the finding goes to `related`, the call that is nearest to the mistake. */
static struct draft *open_finding(const struct area *area, struct offence offence, enum kind kind,
                                  const char *object, struct related_call related)
{
    const struct touch *touch = offence.touch;
    bool is_sure = touch ? offence.deed == DEED_WRITES || !touch->is_doubtful : !area->is_vendors;
    if (area->read && area->read->is_gated)
        is_sure = false;
    if (!guard_is_checking(kind))
        return NULL;
    struct draft *draft = draft_open(kind, is_sure ? SEVERITY_ERROR : SEVERITY_WARNING,
                                     touch ? site_of(touch) : related.site, "the host %s %s",
                                     verbs[offence.deed], object);
    draft_label(draft, !touch                        ? related.label
                       : offence.deed == DEED_WRITES ? "written"
                                                     : "accessed");
    if (touch)
        draft_relate(draft, related.site, "%s", related.label);
    else if (related.site != present_site())
        draft_relate(draft, present_site(), "noticed");
    if (offence.address)
        draft_add(draft, "at offset %" PRIu64 " of its %" PRIu64 " bytes; ",
                  offence.address - area->bytes.start, area->bytes.end - area->bytes.start);
    return draft;
}

static void report_early_use(const struct area *area, struct offence offence,
                             const struct guarded_command *command)
{
    OWNED char *object = text_format("the %s of a non-blocking %s before it has finished",
                                     area->read ? "destination" : "region", command->api->name);
    struct draft *draft = open_finding(area, offence, KIND_HOST_RACE, object ? object : "memory",
                                       (struct related_call){"enqueued", command->site});
    draft_add(draft, "nothing has waited for the command, so the data may not have arrived");
    draft_hint(draft, "wait for the command's event or call clFinish first, or make it blocking; "
                      "clFlush does not wait");
}

static void report_write_to_read_map(const struct area *area, struct offence offence,
                                     const struct loan *loan)
{
    offence.deed = DEED_WRITES;
    struct area region = {.bytes = loan->bytes, .is_vendors = area->is_vendors};
    struct draft *draft =
        open_finding(&region, offence, KIND_UNMAPPED_ACCESS, "a region that is mapped for reading",
                     (struct related_call){"mapped", loan->map->site});
    draft_add(draft, "a device with memory of its own would never get the new values");
    draft_hint(draft, "add CL_MAP_WRITE to the flags of the map");
}

static void report_without_map(const struct area *area, struct offence offence)
{
    bool is_write = offence.deed == DEED_WRITES, is_svm = area->sort == AREA_SVM;
    const char *object = is_svm ? "coarse-grained SVM that is not mapped"
                         : area->sort == AREA_VIEW
                             ? "a mapped region after its unmap"
                             : "the memory of a CL_MEM_USE_HOST_PTR buffer without mapping it";
    struct related_call related = {"last used by the device", area->last_used};
    if (area->sort == AREA_VIEW)
        related = (struct related_call){"unmapped", area->last_unmapped};
    else if ((is_write && area->is_resting) || !related.site)
        related = (struct related_call){"noticed", present_site()};
    struct draft *draft = open_finding(area, offence, KIND_UNMAPPED_ACCESS, object, related);
    if (area->sort == AREA_VIEW)
        draft_add(draft, "on a device with memory of its own, that pointer no longer leads to the "
                         "memory object");
    else if (!area->is_resting)
        draft_add(draft, "a command that the program has not waited for may be using it too");
    else
        draft_add(draft, is_write ? "a device with memory of its own would not get the new values"
                                  : "a device with memory of its own keeps its results there");
    draft_hint(draft, is_svm ? "put the access between clEnqueueSVMMap and clEnqueueSVMUnmap"
                      : area->sort == AREA_VIEW
                          ? "map it again and use the new pointer, or unmap it later"
                          : "put the access between a blocking map and its unmap");
    if (is_svm)
        draft_relate(draft, area->last_unmapped, "last unmapped");
    draft_relate(draft, area->created, is_svm ? "allocated" : "memory object created");
}

static void report(const struct area *area, struct offence offence)
{
    struct stretch place = {offence.address, offence.address + 1};
    const struct loan *loan = find_loan(area, offence.address ? place : area->bytes);
    if (area->read)
        report_early_use(area, offence, area->read);
    else if (loan && !loan->is_granted)
        report_early_use(area, offence, loan->map);
    else if (loan && offence.address)
        report_write_to_read_map(area, offence, loan);
    else
        report_without_map(area, offence);
}

static void report_touch(const struct area *area, const struct touch *touch, enum deed deed)
{
    report(area, (struct offence){deed, touch ? touch->sample.address : 0, touch});
}

/* ---- Verdicts ---- */

static void report_changes(const struct area *area, const struct stretches *changes)
{
    const struct touch *touch = find_touch(area, changes);
    uintptr_t address =
        changes->items[touch ? stretches_find(changes, touch->sample.address) : 0].start;
    report(area, (struct offence){DEED_WRITES, address, touch});
}

/* The host may change its own array, if it then writes that to the buffer or has done with it. */
static void note_dirt(struct area *area, struct stretches *changes)
{
    stretches_remove(&area->stale, changes->items[0].start, changes->items[changes->count - 1].end);
    ARRAY_FOR_EACH(loan, &area->loans) {
        OWNED struct stretches inside = {0};
        ARRAY_FOR_EACH(change, changes)
            stretches_append(&inside, MAX(change->start, loan->bytes.start),
                             MIN(change->end, loan->bytes.end));
        if (inside.count)
            report_changes(area, &inside);
        stretches_remove(changes, loan->bytes.start, loan->bytes.end);
    }
    const struct touch *touch = find_touch(area, changes);
    if (touch || !area->dirty.count) {
        free(area->dirtier);
        area->dirtier = touch ? alloc_copy(touch, sizeof *touch) : NULL;
    }
    ARRAY_FOR_EACH(change, changes)
        stretches_add(&area->dirty, change->start, change->end);
}

static void judge_at_rest(struct area *area, struct cover_use use)
{
    OWNED struct stretches changes = {0};
    plan_find_changes(area, &area->guarded, NUMBER_GAP_BYTES, &changes);
    const struct touch *touch = find_touch(area, &area->closed);
    if (area->sort == AREA_HOST_PTR && changes.count)
        note_dirt(area, &changes);
    else if (area->sort == AREA_HOST_PTR && use.is_written)
        area->stale.count = 0;
    else if (changes.count)
        report_changes(area, &changes);
    else if (touch || use.is_touched)
        report_touch(area, touch,
                     use.is_written ? DEED_WRITES
                     : area->copy   ? DEED_READS
                                    : DEED_USES);
    area->touches.count = 0;
}

/* Whether the host may read an AREA_HOST_PTR depends on what the commands turn out to change. */
static void judge_in_use(struct area *area)
{
    size_t kept = 0;
    const struct touch *sure = area->sort == AREA_HOST_PTR ? NULL : find_touch(area, &area->closed);
    if (sure)
        report_touch(area, sure, DEED_USES);
    bool has_reported = sure;
    ARRAY_FOR_EACH(touch, &area->touches) {
        if (touch->sample.is_write && !has_reported)
            report_touch(area, touch, DEED_WRITES);
        has_reported |= touch->sample.is_write;
        if (!touch->sample.is_write && area->sort == AREA_HOST_PTR)
            memmove(&area->touches.items[kept++], touch, sizeof *touch);
    }
    area->touches.count = kept;
}

void judge_area(struct area *area, struct cover_use use)
{
    if (area->is_resting)
        judge_at_rest(area, use);
    else
        judge_in_use(area);
}

void judge_early_touches(struct area *area)
{
    const struct touch *touch = find_touch(area, &area->stale);
    if (touch) {
        struct offence offence = {DEED_USES, touch->sample.address, touch};
        const struct loan *loan =
            find_loan(area, (struct stretch){offence.address, offence.address + 1});
        if (loan)
            report_early_use(area, offence, loan->map);
        else
            report_without_map(area, offence);
    }
    area->touches.count = 0;
}

void judge_device_read(struct area *area, struct box box)
{
    struct stretch hull = stretch_of_box(box);
    for (size_t i = stretches_find(&area->dirty, hull.start);
         i < area->dirty.count && area->dirty.items[i].start < hull.end; i++) {
        struct stretch dirt = area->dirty.items[i];
        if (!box_overlaps(box, box_of_range(dirt.start, dirt.end - dirt.start)))
            continue;
        struct area then = *area;
        then.is_resting = true;
        report_without_map(
            &then, (struct offence){DEED_WRITES, MAX(dirt.start, hull.start), area->dirtier});
        area->dirty.count = 0;
    }
}

void judge_device_write(struct area *area, struct box box)
{
    struct stretch hull = stretch_of_box(box);
    stretches_remove(&area->dirty, hull.start - NUMBER_GAP_BYTES, hull.end + NUMBER_GAP_BYTES);
}

void judge_transfer(const struct area *area, const struct pin *pin)
{
    struct stretch hull = stretch_of_box(pin->box);
    bool is_stale = area->sort == AREA_HOST_PTR && pin->use == PIN_SOURCE && !area->users.count &&
                    hull.end - hull.start == pin->box.width &&
                    stretches_overlap(&area->stale, hull.start, hull.end);
    if (find_loan(area, hull) || !(is_stale || (area->sort == AREA_VIEW && !area->is_fleeting)))
        return;
    struct draft *draft =
        draft_open(KIND_UNMAPPED_ACCESS, SEVERITY_ERROR, pin->site, "%s is given %s", pin->user,
                   is_stale ? "the memory of a CL_MEM_USE_HOST_PTR buffer that is not mapped"
                            : "a mapped region after its unmap");
    draft_hint(draft, "map it for as long as the command runs, or copy between the memory objects");
    draft_relate(draft, is_stale ? area->last_used : area->last_unmapped,
                 is_stale ? "last used by the device" : "unmapped");
    draft_relate(draft, area->created, "memory object created");
}

static const struct {
    const char *title, *detail, *hint;
} shortfalls[SHORTFALL_COUNT] = {
    [SHORT_OF_SAMPLES] = {"the host's accesses to the device's memory are checked only in part",
                          "the system refuses perf events. Findings will not have the line of "
                          "the access, and some reads are missed, as are accesses while a "
                          "command runs",
                          NULL},
    [SHORT_OF_COVERS] = {"the host's reads of the device's memory are checked only in part",
                         "Belay cannot tell which pages are used", NULL},
    [SHORT_OF_PAGES] =
        {"the host's reads behind a CL_MEM_USE_HOST_PTR buffer are checked only in part",
         "Belay watches only the first, middle and last words that the device has changed",
         "it sees every read of whole pages in static or heap memory, under 'belay run' and in a "
         "program with one thread"},
    [SHORT_OF_OWN_DEVICE] = {"the host's accesses to the device's memory are checked only in part",
                             "on a vendor's driver, Belay misses most reads of single elements, "
                             "and some uses of a pointer after its unmap",
                             "run the program on Belay's own device too"},
    [SHORT_OF_TIME] = {"the host's accesses to the device's memory are not checked every time",
                       "that would take too much of the program's time", NULL},
    [SHORT_OF_ROOM] = {"the host's accesses are not checked for all of the device's memory",
                       "there is more of it, or there are more maps, than Belay follows", NULL},
    [SHORT_OF_ORDER] = {"the host's accesses are no longer checked for memory that was in use",
                        "after a command has failed, Belay cannot tell which have ended", NULL},
};

void judge_shortfall(enum shortfall what)
{
    static bool has_told[SHORTFALL_COUNT];
    if (has_told[what])
        return;
    has_told[what] = true;
    struct draft *draft =
        draft_open(KIND_UNCHECKED, SEVERITY_WARNING, present_site(), "%s", shortfalls[what].title);
    draft_add(draft, "%s\nthese may miss faults: unmapped-access, host-race",
              shortfalls[what].detail);
    if (shortfalls[what].hint)
        draft_hint(draft, "%s", shortfalls[what].hint);
    int refusal = what == SHORT_OF_SAMPLES ? sampler_find_refusal() : 0;
    if (refusal == EACCES || refusal == EPERM)
        draft_hint(draft, "set kernel.perf_event_paranoid to 2 or less, and let a container call "
                          "perf_event_open");
}
