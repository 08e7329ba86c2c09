/* The host reads back elements that nothing wrote. Belay's device and the guard each know in their
 * own way which bytes have no value; this decides whether that is worth a warning, and words it.
 * All places are offsets in one allocation. */
#ifndef BELAY_LAUNCH_READBACK_H
#define BELAY_LAUNCH_READBACK_H

#include "base/array.h"
#include "base/box.h"
#include "base/text.h"
#include "launch/stretches.h"
#include "report/callsite.h"

/* A launch that was given some bytes to write. It outlives its program, and the mirror sends it as
 * it is. */
struct last_writer {
    struct stretch bytes;
    uint64_t origin;        /* of element 0, modulo 2^64 */
    uint64_t element_bytes; /* 0 if the type is not known */
    uint64_t work_dim, global_size[3];
    uint32_t scalars[8]; /* the low words of its first arguments that could be counts */
    const struct callsite *enqueued;
    char kernel[64], argument[63];
    bool explains_gaps; /* it fills a list whose length the data decide, or it has a fault */
};

/* The last for each part of an allocation. A zeroed one is empty. */
struct writers {
    ARRAY(struct last_writer) latest;
    bool has_forgotten;
};

void writers_add(struct writers *writers, struct last_writer writer);
void writers_free(struct writers *writers);

struct readback {
    struct box box;
    uint64_t image_start, pixel_bytes, row_pitch, slice_pitch; /* all 0 unless it is an image */
    bool may_be_staging; /* it may be mapped only to get pinned memory */
    const struct callsite *site, *created;
};

/* `find` gives the first stretch without a value in `within`, cut to fit. It is empty if none is.
 */
struct unset_bytes {
    struct stretch (*find)(const void *state, struct stretch within);
    const void *state;
};

struct readback_words {
    struct text title, detail, hint;
    struct last_writer writer; /* zeroed if there is none */
};

/* False if there is nothing to say. The caller frees `words`, which start zeroed. */
bool readback_judge(const struct readback *read, const struct writers *writers,
                    struct unset_bytes unset, struct readback_words *words);
void readback_report(const struct readback *read, const struct readback_words *words);
void readback_words_free(struct readback_words *words);

#endif
