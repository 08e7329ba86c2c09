/* A kernel's notice (program/notes.h), and what a worker keeps from one to the next. */
#ifndef BELAY_CPU_SUSPECT_NOTICE_H
#define BELAY_CPU_SUSPECT_NOTICE_H

#include <string.h>

#include "base/map.h"
#include "cpu/run.h"
#include "program/notes.h"

/* A worker counts so many undefined results at one place, and then lets it run at full speed. */
enum { MAX_COUNTED_BREACHES = 1000 };

/* The operation that made a NaN or an infinity. */
struct origin {
    const struct abi_site *site; /* NULL if none did */
    uint64_t work_item[3];
    struct fault_numbers numbers;
};

/* What a loop's next iteration is to get, once all that goes there has been traced. */
struct pending_origin {
    const void *key;
    struct origin origin;
};

/* Sets of lanes, by the value of one step. */
struct step_lanes {
    uint64_t nan, infinite;
    uint64_t suspect; /* it may have an origin */
};

struct kernel_notice {
    const struct abi_site *site;
    uint8_t *values;
    uint64_t lanes, row;
    uint64_t local_id[3]; /* of lane 0, in that row */
};

struct notebook {
    ARRAY(uint8_t) values, is_muted; /* for the frame */
    /* The notices that are put off, and whose they are. */
    ARRAY(struct kernel_notice) backlog;
    uint64_t group_id[3], local_id[3];
    bool lasts_for_group; /* or else for a vector */

    struct map origins; /* of what is in slots and in local and private memory */
    ARRAY(struct pending_origin) pending;
    ARRAY(struct step_lanes) steps; /* of the notice in hand */
};

static inline const void *notes_at(const struct abi_kernel *code, uint64_t offset)
{
    return code->notes + offset;
}

static inline uint8_t *noted_column(const struct kernel_notice *notice, uint64_t index)
{
    return notice->values + index * NOTED_BYTES * notice->site->width;
}

static inline uint64_t noted_value(const struct kernel_notice *notice, uint64_t index,
                                   uint64_t bytes, unsigned lane)
{
    const uint8_t *place =
        noted_column(notice, index) + (notice->site->width > 1 ? lane * bytes : 0);
    uint64_t wide;
    uint32_t word;
    if (bytes == sizeof wide)
        return *(uint64_t *)memcpy(&wide, place, sizeof wide);
    memcpy(&word, place, sizeof word);
    return word & UINT32_MAX >> (32 - 8 * bytes);
}

/* The lanes whose values the host looks at, as positions in a column. */
static inline uint64_t noted_lanes(const struct kernel_notice *notice,
                                   const struct note_trace *trace)
{
    uint64_t width = notice->site->width;
    return width == 1 || trace->has_shuffles ? UINT64_MAX >> (64 - width) : notice->lanes;
}

enum real_class { REAL_FINITE, REAL_INFINITE, REAL_NAN };

static inline enum real_class real_class_of(uint64_t bits, uint64_t bytes)
{
    uint64_t magnitude = bits & UINT64_MAX >> (65 - 8 * bytes);
    uint64_t infinity = bytes == 2 ? 0x7c00 : bytes == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    return (magnitude >= infinity) + (magnitude > infinity);
}

void notice_find_work_item(const struct worker *worker, const struct kernel_notice *notice,
                           unsigned lane, uint64_t work_item[3]);
/* These two take a notice at a SITE_TRACE. The first fills in the values of its urgent loads, or
 * else all the others. The second needs the former, and follows each of its outlets. */
void formulas_apply(const struct worker *worker, const struct kernel_notice *notice,
                    bool are_urgent);
void origins_trace(struct worker *worker, const struct kernel_notice *notice);

#endif
