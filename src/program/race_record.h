/* The record of an access, for the data-race check. The host keeps records (cpu/shadow/races.h),
 * and a kernel updates the simplest itself (compiler/vectorise/widen_shadow.c). */
#ifndef BELAY_PROGRAM_RACE_RECORD_H
#define BELAY_PROGRAM_RACE_RECORD_H

#include "program/abi.h"

/* A record is, from the top: work-group + 1, stamp, role, work-item in the group, watch number, and
 * these. The work-items share out an asynchronous copy, which is not ordered with their own
 * accesses. So its reads have role 1 and its writes role 2, as if others made them. */
enum {
    RECORD_WRITES = WATCH_WRITES,
    RECORD_ATOMIC = WATCH_ATOMIC,
    RECORD_KIND = RECORD_WRITES | RECORD_ATOMIC,
    RECORD_HAS_MORE = 1 << 2, /* the next plane has a record of this cell too */
    /* Of a plain write: it also stands for a read, or for a write of another value, so it races
     * with a write of the same value too. */
    RECORD_STRICT = 1 << 3,
    /* Of any other access: another like it, of this group and stamp, can tell nothing new. */
    RECORD_SETTLED = RECORD_STRICT,
    RECORD_BYTES_SHIFT = 4, /* a bit for each byte of a word; all, in any other cell */
    RECORD_BYTES = 15 << RECORD_BYTES_SHIFT,
    RECORD_SITE_SHIFT = 8,
};

/* The part of a record that comes from the site. */
static inline uint64_t record_of_site(const struct abi_site *site)
{
    return (site->watch_number - 1) << RECORD_SITE_SHIFT | RECORD_BYTES | site->detail;
}

#endif
