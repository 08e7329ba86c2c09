/* Decides which bytes of an area the host must keep off, and sets up the evidence. */
#include "guard/custody/area.h"

#include <string.h>

#include "base/alloc.h"
#include "base/signals.h"
#include "guard/custody/budget.h"
#include "guard/host/region.h"
#include "guard/order/threads.h"
#include "guard/probe.h"

enum {
    MOST_COPIED_BYTES = 512 << 20,      /* of all areas */
    MOST_COVERED_BYTES = 32 << 20,      /* of one stretch; its file takes as much again */
    MOST_EARLY_COVERED_BYTES = 1 << 20, /* the command then pays a fault for each page */
    MOST_COVERS = 4,                    /* of one area */
    MOST_EARLY_AREAS = 4,
    MOST_CHANGES = 4096,
    /* A kernel's results leave some bytes as they were, such as the high ones of small numbers. */
    RESULT_GAP_BYTES = 64,
};

static size_t copied_bytes;

static size_t size_of(struct stretch stretch)
{
    return stretch.end - stretch.start;
}

static char *copy_at(const struct area *area, uintptr_t address)
{
    return area->copy + (address - area->bytes.start);
}

void plan_free_copy(struct area *area)
{
    copied_bytes -= area->copy ? size_of(area->bytes) : 0;
    free(area->copy);
    area->copy = NULL;
}

/* The program may have protected its memory, or left the frame that it was in. */
static bool is_readable(struct stretch bytes)
{
    return !region_find_poison(bytes.start, size_of(bytes)) &&
           probe_accessible_bytes(bytes.start, size_of(bytes), false) == size_of(bytes);
}

static uintptr_t find_difference(const struct area *area, uintptr_t from, uintptr_t end)
{
    for (size_t step = PAGE_BYTES; step > 1; step /= 64)
        while (end - from >= step && !memcmp((const void *)from, copy_at(area, from), step))
            from += step;
    while (from < end && *(const char *)from == *copy_at(area, from))
        from++;
    return from;
}

/* Just past the last difference that short gaps lead to from the one at `first`. */
static uintptr_t follow_differences(const struct area *area, uintptr_t first, uintptr_t end,
                                    size_t gap_bytes)
{
    for (uintptr_t reached = first + 1;;) {
        uintptr_t next = MIN(reached + gap_bytes, end);
        while (next > reached && *(const char *)(next - 1) == *copy_at(area, next - 1))
            next--;
        if (next == reached)
            return reached;
        reached = next;
    }
}

void plan_find_changes(const struct area *area, const struct stretches *within, size_t gap_bytes,
                       struct stretches *changes)
{
    if (!area->copy)
        return;
    BUDGET_CHARGE_SCOPE();
    ARRAY_FOR_EACH(part, within)
        for (uintptr_t at = is_readable(*part) ? part->start : part->end;
             (at = find_difference(area, at, part->end)) < part->end;) {
            uintptr_t end = changes->count < MOST_CHANGES
                                ? follow_differences(area, at, part->end, gap_bytes)
                                : part->end;
            stretches_append(changes, at, changes->count < MOST_CHANGES ? end : at);
            at = end;
        }
}

static bool copy_stretch(struct area *area, struct stretch bytes)
{
    if (!is_readable(bytes))
        return false;
    memcpy(copy_at(area, bytes.start), (const void *)bytes.start, size_of(bytes));
    return true;
}

static void make_copy(struct area *area)
{
    if (!area->may_copy || !budget_has_time(false)) {
        plan_free_copy(area);
        return;
    }
    BUDGET_CHARGE_SCOPE();
    bool is_made = true;
    if (!area->copy) {
        if (size_of(area->bytes) <= MOST_COPIED_BYTES - copied_bytes &&
            (area->copy = alloc_zeroed(size_of(area->bytes))))
            copied_bytes += size_of(area->bytes);
        else
            judge_shortfall(SHORT_OF_ROOM);
    }
    ARRAY_FOR_EACH(part, &area->guarded)
        is_made = is_made && area->copy && copy_stretch(area, *part);
    if (!is_made)
        plan_free_copy(area);
}

void plan_note_handover(struct area *area, struct stretch bytes, bool was_granted)
{
    BUDGET_CHARGE_SCOPE();
    stretches_remove(&area->stale, bytes.start, bytes.end);
    if (!was_granted)
        stretches_add(&area->moved, bytes.start, bytes.end);
    else if (area->copy && !copy_stretch(area, bytes))
        plan_free_copy(area);
}

/* Takes a change to whole numbers, and a long one to the ends of `whole` if it nearly has them. */
static struct stretch widen_result(struct stretch change, struct stretch whole)
{
    size_t reach = size_of(change) > 4 * (size_t)RESULT_GAP_BYTES ? RESULT_GAP_BYTES : 0;
    uintptr_t start = change.start - (change.start - whole.start) % sizeof(int);
    uintptr_t end = MIN(whole.start + ROUND_UP(change.end - whole.start, sizeof(int)), whole.end);
    return (struct stretch){start - whole.start < reach ? whole.start : start,
                            whole.end - end < reach ? whole.end : end};
}

static void remove_all(struct stretches *set, const struct stretches *others)
{
    ARRAY_FOR_EACH(other, others)
        stretches_remove(set, other->start, other->end);
}

static void add_all(struct stretches *set, const struct stretches *others)
{
    ARRAY_FOR_EACH(other, others)
        stretches_add(set, other->start, other->end);
}

/* What a kernel leaves as it was, the host may read: every driver has the same bytes there. */
static void note_results(struct area *area)
{
    OWNED struct stretches changes = {0};
    plan_find_changes(area, &area->written, RESULT_GAP_BYTES, &changes);
    ARRAY_FOR_EACH(change, &changes) {
        const struct stretch *whole =
            &area->written.items[stretches_find(&area->written, change->start)];
        struct stretch result = widen_result(*change, *whole);
        stretches_add(&area->stale, result.start, result.end);
    }
    judge_early_touches(area);
    remove_all(&area->stale, &area->moved);
    area->written.count = area->moved.count = area->used.count = 0;
}

/* For all sorts: the bytes that the host would have to keep off if it had mapped none. */
static void close_bytes(struct area *area)
{
    struct box box = area->box;
    if (area->sort == AREA_DESTINATION) {
        size_t rows = area->read->is_retired ? 0 : MIN(box.rows * box.slices, (size_t)MOST_CHANGES);
        for (size_t i = 0; i < rows; i++) {
            size_t row = box.offset + i / box.rows * box.slice_pitch + i % box.rows * box.row_pitch;
            stretches_append(&area->closed, row, row + box.width);
        }
    } else if (area->sort == AREA_HOST_PTR) {
        add_all(&area->closed, &area->stale);
        add_all(&area->closed, &area->written);
        add_all(&area->guarded, &area->used);
        if (area->is_resting)
            stretches_add(&area->guarded, area->bytes.start, area->bytes.end);
    } else if (area->is_fleeting) {
        ARRAY_FOR_EACH(loan, &area->loans)
            stretches_add(&area->closed, loan->bytes.start, loan->bytes.end);
    } else {
        stretches_append(&area->closed, area->bytes.start, area->bytes.end);
    }
    add_all(&area->guarded, &area->closed);
    remove_all(&area->closed, &area->moved);
    remove_all(&area->guarded, &area->moved);
}

static bool overlaps_another(const struct area *area)
{
    AREAS_FOR_EACH(other)
        if (other != area && stretch_meets(other->bytes, area->bytes))
            return true;
    return false;
}

static void lay_covers(struct area *area, size_t most_bytes)
{
    if (guard.settings->gdb) /* printing the memory would touch it */
        return;
    ARRAY_FOR_EACH(part, &area->closed) {
        uintptr_t start = part->start == area->bytes.start ? area->coverable.start : part->start;
        uintptr_t end = part->end == area->bytes.end ? area->coverable.end : part->end;
        start = ROUND_UP(start, PAGE_BYTES);
        end = MIN(end - end % PAGE_BYTES, start + most_bytes);
        if (start >= end)
            continue;
        if (area->covers.count == MOST_COVERS || !budget_has_time(true) ||
            !ARRAY_RESERVE(&area->covers, area->covers.count + 1))
            return;
        BUDGET_CHARGE_SCOPE();
        /* The host may write stale bytes, and another thread might do so as they are covered. */
        if (area->sort == AREA_HOST_PTR && !threads_is_alone())
            return;
        SIGNALS_DEFER_IN_SCOPE();
        enum cover_result result =
            cover_lay(&area->covers.items[area->covers.count], start, end - start);
        area->covers.count += result == COVER_LAID;
        if (result == COVER_REFUSED)
            judge_shortfall(SHORT_OF_COVERS);
    }
}

static bool may_be_covered(const struct area *area)
{
    return area->coverable.end && (area->sort != AREA_DESTINATION || !overlaps_another(area));
}

void plan_early_covers(struct area *area)
{
    size_t early_count = 0;
    AREAS_FOR_EACH(other)
        early_count += other->are_covers_in_use;
    if (early_count == MOST_EARLY_AREAS || !may_be_covered(area) || sampler_find_refusal())
        return;
    close_bytes(area);
    lay_covers(area, MOST_EARLY_COVERED_BYTES);
    area->are_covers_in_use = area->covers.count;
}

struct cover_use plan_lift_covers(struct area *area)
{
    struct cover_use all = {0};
    if (!area->covers.count)
        return all;
    if (area->are_covers_in_use && area->users.count) {
        area->have_covers_lingered = true;
        return all;
    }
    bool may_be_written = area->sort == AREA_HOST_PTR || area->have_covers_lingered;
    BUDGET_CHARGE_SCOPE();
    SIGNALS_DEFER_IN_SCOPE();
    ARRAY_FOR_EACH(cover, &area->covers) {
        struct cover_use use = cover_find_use(cover);
        if (may_be_written && !threads_is_alone())
            cover_abandon(cover);
        else
            cover_lift(cover, use.is_written);
        all.is_touched |= use.is_touched && !area->are_covers_in_use;
        all.is_written |= use.is_written && !area->are_covers_in_use;
    }
    area->covers.count = 0;
    area->are_covers_in_use = area->have_covers_lingered = false;
    return all;
}

static void choose_bytes(struct area *area)
{
    area->closed.count = area->guarded.count = 0;
    close_bytes(area);
    ARRAY_FOR_EACH(loan, &area->loans) {
        if (loan->is_granted)
            stretches_remove(&area->closed, loan->bytes.start, loan->bytes.end);
        if (loan->is_granted && loan->is_write)
            stretches_remove(&area->guarded, loan->bytes.start, loan->bytes.end);
    }
}

/* Small destinations are too common to speak of, and the host mostly waits for them at once. */
static void note_blind_spots(const struct area *area)
{
    size_t closed_bytes = 0;
    ARRAY_FOR_EACH(part, &area->closed)
        closed_bytes += size_of(*part);
    if (closed_bytes <= sizeof(long) * PROCESSOR_WATCHPOINTS)
        return;
    if (area->is_vendors)
        judge_shortfall(SHORT_OF_OWN_DEVICE);
    else if (area->sort == AREA_HOST_PTR && area->is_resting && !area->covers.count &&
             budget_has_time(true))
        judge_shortfall(SHORT_OF_PAGES);
}

static void gather_at_rest(struct area *area)
{
    if (area->guarded.count)
        make_copy(area);
    /* With no copy, a write of the host's could not be told from a read. */
    if (area->sort == AREA_HOST_PTR && !area->copy)
        area->stale.count = area->closed.count = area->guarded.count = 0;
    if ((area->copy || area->read) && may_be_covered(area))
        lay_covers(area, MOST_COVERED_BYTES);
}

void plan_area(struct area *area)
{
    area->is_resting = !area->users.count;
    if (area->is_resting)
        plan_lift_covers(area);
    if (area->is_resting && area->sort == AREA_HOST_PTR)
        note_results(area);
    choose_bytes(area);
    if (area->is_resting)
        gather_at_rest(area);
    note_blind_spots(area);
}
