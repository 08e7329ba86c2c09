/* The life of an area. */
#include "guard/custody/area.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/custody/budget.h"

/* Most calls look at every area, and a plan at every loan. Only the latest destinations could have
 * watchpoints anyway. */
enum { MOST_AREAS = 256, MOST_DESTINATIONS = 16, MOST_LOANS = 64 };

/* With more than this, the work for each area adds up to far more than a call takes. */
enum { FEW_AREAS = 8 };

struct link areas = LIST_EMPTY(areas);
static size_t area_count, destination_count;
static uint64_t latest_turn;
static bool needs_aiming;

bool areas_are_many(void)
{
    return area_count > FEW_AREAS;
}

void areas_take_samples(void)
{
    sampler_take(judge_sample);
}

static void drop_loan(const struct loan *loan)
{
    command_drop(loan->map);
    command_drop(loan->unmap);
}

void area_drop(struct area *area)
{
    plan_lift_covers(area);
    ARRAY_FOR_EACH(cover, &area->covers)
        cover_abandon(cover);
    plan_free_copy(area);
    /* A later view would not know of these loans, or of transfers to the pointers they gave. */
    if (area->sort == AREA_VIEW && (area->loans.count || area->users.count))
        ((struct guarded_mem *)area->owner)->is_unwatched = true;
    ARRAY_FOR_EACH(user, &area->users)
        command_drop(*user);
    ARRAY_FOR_EACH(loan, &area->loans)
        drop_loan(loan);
    command_drop(area->read);
    record_drop(area->owner);
    pin_destroy(area->pin);
    void *blocks[] = {(void *)area->users.items, area->loans.items,  area->stale.items,
                      area->dirty.items,         area->dirtier,      area->used.items,
                      area->written.items,       area->moved.items,  area->closed.items,
                      area->guarded.items,       area->covers.items, area->touches.items};
    for (size_t i = 0; i < COUNT(blocks); i++)
        free(blocks[i]);
    list_remove(&area->in_all);
    --*(area->sort == AREA_DESTINATION ? &destination_count : &area_count);
    needs_aiming = true;
    free(area);
}

static void make_room(const struct call *call, bool is_destination)
{
    if (is_destination ? destination_count < MOST_DESTINATIONS : area_count < MOST_AREAS)
        return;
    if (!is_destination)
        judge_shortfall(SHORT_OF_ROOM);
    struct area *oldest = NULL;
    AREAS_FOR_EACH(area)
        if ((area->sort == AREA_DESTINATION) == is_destination && !area->are_covers_in_use &&
            (!oldest || area->turn < oldest->turn))
            oldest = area;
    if (oldest && area_settle(oldest, call))
        area_drop(oldest);
}

struct area *area_create(const struct call *call, enum area_sort sort, struct stretch bytes,
                         struct record *owner)
{
    make_room(call, sort == AREA_DESTINATION);
    struct area *area = alloc_zeroed(sizeof *area);
    if (!area)
        return NULL;
    *area =
        (struct area){.turn = ++latest_turn,
                      .sort = sort,
                      .bytes = bytes,
                      .is_vendors = call->route->is_vendor,
                      .owner = record_hold(owner),
                      .created = owner && sort != AREA_SVM ? owner->created : callsite_current(),
                      .settler = call};
    list_insert(&areas, &area->in_all);
    ++*(sort == AREA_DESTINATION ? &destination_count : &area_count);
    return area;
}

/* A vendor's driver may return from a blocking write once it has copied the source. That retires
 * the write and the commands before it, which may all have yet to run. */
static bool is_over(const struct guarded_command *command)
{
    if (command->number && command->queue->awaited_through < command->queue->vendors_write)
        return false;
    return command->is_retired || command->has_run;
}

/* The latest user speaks for the rest, so that this costs little while they pile up. */
static void drop_past_users(struct area *area, bool is_thorough)
{
    struct guarded_command *last =
        area->users.count ? area->users.items[area->users.count - 1] : NULL;
    if (!last || !(is_thorough || is_over(last)))
        return;
    uint64_t run_through = last->has_run && last->number && last->follows_all ? last->horizon : 0;
    const struct guarded_queue *queue = last->queue;
    size_t kept = 0;
    ARRAY_FOR_EACH(user, &area->users)
        if (is_over(*user) ||
            ((*user)->queue == queue && (*user)->number && (*user)->number <= run_through))
            command_drop(*user);
        else
            area->users.items[kept++] = *user;
    area->users.count = kept;
}

bool area_add_user(struct area *area, struct guarded_command *command)
{
    if (area->users.count && area->users.items[area->users.count - 1] == command)
        return true;
    drop_past_users(area, area->users.count == area->users.capacity);
    if (!ARRAY_PUSH(&area->users, command)) {
        area_drop(area);
        return false;
    }
    command_hold(command);
    return true;
}

bool area_add_loan(struct area *area, struct loan loan)
{
    if (area->loans.count < MOST_LOANS && ARRAY_PUSH(&area->loans, loan)) {
        command_hold(loan.map);
        if (loan.unmap)
            command_hold(loan.unmap);
        return true;
    }
    judge_shortfall(SHORT_OF_ROOM);
    area_drop(area);
    return false;
}

bool area_settle(struct area *area, const struct call *call)
{
    static const struct call nobody;
    bool was_planned = !area->settler;
    if (was_planned)
        areas_take_samples();
    area->settler = call ? call : &nobody;
    const char *release = area->pin ? pin_find_release(area->pin).verb : NULL;
    /* free() is put off and touches nothing. Any other release spoils the evidence. */
    if (was_planned && (!release || !strcmp(release, "freed"))) {
        drop_past_users(area, false);
        judge_area(area, plan_lift_covers(area));
    }
    if (release)
        area_drop(area);
    return !release;
}

/* The host may go on using its pointer for as long as a user event holds the unmap back. */
static bool is_returned(const struct loan *loan)
{
    return loan->unmap && !loan->unmap->is_gated;
}

static bool has_news(struct area *area)
{
    drop_past_users(area, false);
    ARRAY_FOR_EACH(loan, &area->loans)
        if (is_returned(loan) || loan->is_granted != loan->map->is_retired)
            return true;
    return area->is_resting != !area->users.count ||
           (area->read && area->read->is_retired && area->closed.count) ||
           (area->touches.count && area->is_resting);
}

static void update_loans(struct area *area)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(loan, &area->loans) {
        loan->is_granted = loan->map->is_retired;
        if (!is_returned(loan)) {
            area->loans.items[kept++] = *loan;
            continue;
        }
        area->last_unmapped = loan->unmap->site;
        if (area->sort == AREA_HOST_PTR)
            plan_note_handover(area, loan->bytes, loan->is_granted);
        drop_loan(loan);
    }
    area->loans.count = kept;
}

static bool has_ended(const struct area *area)
{
    if (area->read)
        return (area->read->is_retired || !area->read->number) &&
               !(area->are_covers_in_use && area->users.count);
    return area->is_fleeting && !area->loans.count && !area->users.count;
}

void areas_update(const struct call *call)
{
    BUDGET_CHARGE_SCOPE_IF(areas_are_many());
    areas_take_samples();
    AREAS_FOR_EACH(area) {
        bool is_due = area->settler ? area->settler == call : has_news(area);
        if (!is_due || !area_settle(area, call))
            continue;
        drop_past_users(area, false);
        update_loans(area);
        if (has_ended(area)) {
            area_drop(area);
            continue;
        }
        plan_area(area);
        area->settler = NULL;
        area->turn = ++latest_turn;
        needs_aiming = true;
    }
    if (needs_aiming)
        aim_sampler();
    needs_aiming = false;
}
