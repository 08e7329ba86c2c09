#include "base/box.h"

#include <stdint.h>
#include <string.h>

#include "base/macros.h"

size_t saturating_add(size_t a, size_t b)
{
    size_t sum;
    return __builtin_add_overflow(a, b, &sum) ? SIZE_MAX : sum;
}

size_t saturating_multiply(size_t a, size_t b)
{
    size_t product;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

static size_t position(struct box box, size_t column, size_t row, size_t slice)
{
    return saturating_add(column, saturating_add(saturating_multiply(row, box.row_pitch),
                                                 saturating_multiply(slice, box.slice_pitch)));
}

struct box box_of_rect(const size_t origin[3], const size_t region[3], size_t row_pitch,
                       size_t slice_pitch)
{
    struct box box = {.width = region[0], .rows = region[1], .slices = region[2]};
    box.row_pitch = row_pitch ? row_pitch : box.width;
    box.slice_pitch = slice_pitch ? slice_pitch : saturating_multiply(box.rows, box.row_pitch);
    box.offset = position(box, origin[0], origin[1], origin[2]);
    /* The driver will refuse any other, and its rows might be too many to go through. */
    bool is_sound =
        box_extent(box) && box.row_pitch >= box.width &&
        (box.slices == 1 || box.slice_pitch >= saturating_multiply(box.rows, box.row_pitch));
    return is_sound ? box : box_of_range(box.offset, box_extent(box));
}

size_t box_extent(struct box box)
{
    if (!box.width || !box.rows || !box.slices)
        return 0;
    return position(box, box.width, box.rows - 1, box.slices - 1);
}

/* The first byte of the box at or after `from`, or SIZE_MAX. */
static size_t next_byte(struct box box, size_t from)
{
    if (from <= box.offset)
        return box.offset;
    size_t rest = from - box.offset;
    size_t slice = MIN(rest / box.slice_pitch, box.slices - 1);
    rest -= slice * box.slice_pitch;
    size_t row = MIN(rest / box.row_pitch, box.rows - 1);
    if (rest - row * box.row_pitch < box.width)
        return from;
    if (row + 1 < box.rows)
        return box.offset + position(box, 0, row + 1, slice);
    return slice + 1 < box.slices ? box.offset + position(box, 0, 0, slice + 1) : SIZE_MAX;
}

bool box_overlaps(struct box a, struct box b)
{
    if (!box_extent(a) || !box_extent(b))
        return false;
    for (size_t in_a = a.offset; in_a != SIZE_MAX;) {
        size_t in_b = next_byte(b, in_a);
        if (in_b == in_a)
            return true;
        in_a = in_b == SIZE_MAX ? SIZE_MAX : next_byte(a, in_b);
    }
    return false;
}

bool box_covers(struct box outer, struct box inner)
{
    if (outer.rows > 1 || outer.slices > 1)
        return !memcmp(&outer, &inner, sizeof outer);
    return inner.offset >= outer.offset &&
           saturating_add(inner.offset - outer.offset, box_extent(inner)) <= outer.width;
}
