#include "compiler/analysis/contents.h"

#include <string.h>

#include "base/macros.h"

/* Past this many cells, an object's further ones are merged into its last. */
enum { MAX_CELLS = 128 };

static const struct offsets no_step;

static void set(struct contents *contents, bool *flag)
{
    contents->has_grown |= !*flag;
    *flag = true;
}

void contents_expose(struct contents *contents, const struct pointee *pointee)
{
    FOR_EACH_OBJECT(number, pointee) {
        set(contents, &contents->referents.items[number].is_exposed);
        set(contents, &contents->referents.items[number].is_open);
    }
}

static struct cell *find_cell(struct contents *contents, struct referent *referent,
                              struct extent extent)
{
    ARRAY_FOR_EACH(cell, &referent->cells)
        if (!memcmp(&cell->extent, &extent, sizeof extent))
            return cell;
    if (referent->cells.count < MAX_CELLS)
        ARRAY_PUSH(&referent->cells, (struct cell){.extent = extent});
    struct cell *last = &referent->cells.items[referent->cells.count - 1];
    struct extent merged = {offsets_join(last->extent.start, extent.start),
                            MAX(last->extent.bytes, extent.bytes)};
    contents->has_grown |= memcmp(&last->extent, &merged, sizeof merged) != 0;
    last->extent = merged;
    return last;
}

void contents_put(struct contents *contents, size_t referent, struct extent extent,
                  const struct pointee *held)
{
    struct cell *cell = find_cell(contents, &contents->referents.items[referent], extent);
    contents->has_grown |= pointee_join(&cell->held, held, no_step);
}

static bool may_be_open(const struct contents *contents, const struct pointee *through)
{
    FOR_EACH_OBJECT(number, through)
        if (contents->referents.items[number].is_open)
            return true;
    return pointee_has(through, REFERENT_UNKNOWN);
}

static bool may_show_addresses(const struct contents *contents, const struct pointee *through)
{
    FOR_EACH_OBJECT(number, through)
        if (contents->referents.items[number].shows_addresses)
            return true;
    return may_be_open(contents, through);
}

static void show_addresses(struct contents *contents, const struct pointee *through)
{
    FOR_EACH_OBJECT(number, through)
        set(contents, &contents->referents.items[number].shows_addresses);
}

static void note_read(struct contents *contents, const struct pointee *through)
{
    contents->referents.items[REFERENT_UNKNOWN].is_read |= pointee_has(through, REFERENT_UNKNOWN);
    FOR_EACH_OBJECT(number, through)
        contents->referents.items[number].is_read = true;
}

static void note_write(struct contents *contents, const struct pointee *through)
{
    bool is_unknown = pointee_has(through, REFERENT_UNKNOWN);
    size_t first = pointee_next(through, REFERENT_FIRST_OBJECT);
    contents->referents.items[REFERENT_UNKNOWN].is_written |= is_unknown;
    FOR_EACH_OBJECT(number, through)
        contents->referents.items[number].is_written = true;
    if (!is_unknown && first != SIZE_MAX && pointee_next(through, first + 1) == SIZE_MAX)
        contents->referents.items[first].is_surely_written = true;
}

void contents_load_pointer(struct contents *contents, const struct pointee *from,
                           struct pointee *loaded)
{
    note_read(contents, from);
    struct extent extent = {from->offsets, POINTER_BYTES};
    FOR_EACH_OBJECT(number, from)
        ARRAY_FOR_EACH(cell, &contents->referents.items[number].cells)
            if (extents_overlap(cell->extent, extent))
                contents->has_grown |= pointee_join(loaded, &cell->held, no_step);
    if (may_be_open(contents, from))
        contents->has_grown |= pointee_add(loaded, REFERENT_UNKNOWN);
    if (pointee_has(loaded, REFERENT_UNKNOWN) || may_show_addresses(contents, from)) {
        show_addresses(contents, from);
        contents->has_grown |= pointee_add(loaded, REFERENT_LOOKED_UP);
    }
}

static void store(struct contents *contents, const struct pointee *to, struct extent extent,
                  const struct pointee *stored)
{
    if (may_be_open(contents, to))
        contents_expose(contents, stored);
    FOR_EACH_OBJECT(number, to)
        if (!contents->referents.items[number].is_open)
            contents_put(contents, number, extent, stored);
}

void contents_store_pointer(struct contents *contents, const struct pointee *to,
                            const struct pointee *stored)
{
    note_write(contents, to);
    store(contents, to, (struct extent){to->offsets, POINTER_BYTES}, stored);
    if (pointee_has(stored, REFERENT_UNKNOWN) || pointee_has(stored, REFERENT_LOOKED_UP) ||
        may_show_addresses(contents, to))
        show_addresses(contents, to);
}

void contents_load_data(struct contents *contents, const struct pointee *from, uint64_t bytes)
{
    note_read(contents, from);
    FOR_EACH_OBJECT(number, from) {
        struct referent *referent = &contents->referents.items[number];
        ARRAY_FOR_EACH(cell, &referent->cells)
            if (pointee_has_object(&cell->held) &&
                extents_overlap(cell->extent, pointee_extent(from, bytes))) {
                contents_expose(contents, &cell->held);
                set(contents, &referent->shows_addresses);
            }
    }
}

static void store_data(struct contents *contents, const struct pointee *to, uint64_t bytes,
                       size_t counts_as)
{
    uint64_t bit = UINT64_C(1) << counts_as;
    store(contents, to, pointee_extent(to, bytes), &(struct pointee){.referents = {&bit, 1, 1}});
}

void contents_store_data(struct contents *contents, const struct pointee *to, uint64_t bytes,
                         bool is_zero)
{
    note_write(contents, to);
    store_data(contents, to, bytes, is_zero ? REFERENT_NULL : REFERENT_UNKNOWN);
}

static void copy_cell(struct contents *contents, const struct pointee *to,
                      const struct pointee *from, const struct cell *cell)
{
    struct offsets way = offsets_subtract(to->offsets, from->offsets);
    store(contents, to, (struct extent){offsets_add(cell->extent.start, way), cell->extent.bytes},
          &cell->held);
    if (pointee_has_object(&cell->held) &&
        (may_show_addresses(contents, from) || may_show_addresses(contents, to))) {
        show_addresses(contents, from);
        show_addresses(contents, to);
    }
}

void contents_copy(struct contents *contents, const struct pointee *to, const struct pointee *from,
                   uint64_t bytes)
{
    note_read(contents, from);
    note_write(contents, to);
    if (may_be_open(contents, from))
        store_data(contents, to, bytes, REFERENT_UNKNOWN);
    FOR_EACH_OBJECT(number, from)
        for (size_t i = 0; i < contents->referents.items[number].cells.count; i++) {
            /* By value, since a copy within one object may move its cells. */
            struct cell cell = {.extent = contents->referents.items[number].cells.items[i].extent};
            if (!extents_overlap(cell.extent, (struct extent){from->offsets, bytes}))
                continue;
            pointee_join(&cell.held, &contents->referents.items[number].cells.items[i].held,
                         no_step);
            copy_cell(contents, to, from, &cell);
            ARRAY_FREE(&cell.held.referents);
        }
}

void contents_settle(struct contents *contents)
{
    const struct referent *unknown = &contents->referents.items[REFERENT_UNKNOWN];
    ARRAY_FOR_EACH(referent, &contents->referents) {
        referent->is_read |= referent->is_exposed && unknown->is_read;
        referent->is_written |= referent->is_exposed && unknown->is_written;
        if (!referent->is_open)
            continue;
        set(contents, &referent->shows_addresses);
        ARRAY_FOR_EACH(cell, &referent->cells)
            contents_expose(contents, &cell->held);
    }
}

void contents_free(struct contents *contents)
{
    ARRAY_FOR_EACH(referent, &contents->referents) {
        ARRAY_FOR_EACH(cell, &referent->cells)
            ARRAY_FREE(&cell->held.referents);
        ARRAY_FREE(&referent->cells);
    }
    ARRAY_FREE(&contents->referents);
}
