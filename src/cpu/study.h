/* What the mirror asks of a launch beyond running it: to run only some work-groups, and to tell who
 * stores a byte. */
#ifndef BELAY_CPU_STUDY_H
#define BELAY_CPU_STUDY_H

#include <stdbool.h>

#include "program/abi.h"

struct study {
    /* Work-groups are taken in runs of this many, in ascending order. A run that is not admitted is
     * skipped. Any thread may ask. */
    uint64_t run_groups;
    bool (*admits)(struct study *study, uint64_t first, uint64_t count);

    /* Under the race check, which sees every store: a byte, or NULL; and its latest store. */
    const uint8_t *probed;
    const struct abi_site *store;
    uint64_t work_item[3];
};

struct worker;
/* For a watched access, as the host is told of it. */
void study_note_access(struct worker *worker, const struct abi_site *site, uint64_t object,
                       uint64_t lanes);

#endif
