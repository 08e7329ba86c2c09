/* Sets of bytes as transfers have them: slices of rows, each a run of `width` bytes. Arithmetic
 * saturates, so absurd arguments give an extent of SIZE_MAX rather than a small one. */
#ifndef BELAY_BASE_BOX_H
#define BELAY_BASE_BOX_H

#include <stdbool.h>
#include <stddef.h>

struct box {
    size_t offset, width, rows, row_pitch, slices, slice_pitch;
};

size_t saturating_add(size_t a, size_t b);
size_t saturating_multiply(size_t a, size_t b);

static inline struct box box_of_range(size_t offset, size_t size_bytes)
{
    return (struct box){offset, size_bytes, 1, size_bytes, 1, size_bytes};
}

/* A pitch of 0 means tightly packed. Rows that are empty or overlap become the range they span. */
struct box box_of_rect(const size_t origin[3], const size_t region[3], size_t row_pitch,
                       size_t slice_pitch);

/* From its first byte to just past its last; 0 if it is empty. */
size_t box_extent(struct box box);

/* For boxes that a driver has accepted, whose rows are in order and apart. */
bool box_overlaps(struct box a, struct box b);
/* True only if `outer` certainly holds all of `inner`. */
bool box_covers(struct box outer, struct box inner);

#endif
