/* Where the data-race and uninitialized-read checks have had to give up. The launch runs as it
 * would have without them, and an `unchecked` warning says what was lost. */
#ifndef BELAY_CPU_SHADOW_GAPS_H
#define BELAY_CPU_SHADOW_GAPS_H

#include "cpu/run.h"

enum gap {
    GAP_RACE_MEMORY,
    GAP_STAMPS,
    GAP_ATOMIC_OBJECTS,
    GAP_TAG_MEMORY,
    GAP_INDIRECT_SVM,
    GAP_COUNT
};

static inline bool shadow_has_gap(const struct launch *launch, enum gap gap)
{
    return atomic_load_explicit(&launch->gaps, memory_order_relaxed) >> gap & 1;
}

/* Any thread may call it. A replay adds none, since the first run has checked the launch. */
static inline void shadow_add_gap(struct launch *launch, enum gap gap)
{
    if (!shadow_has_gap(launch, gap) && !launch->is_replay)
        launch->gaps |= 1U << gap;
}

/* Once the launch has run. */
void shadow_report_gaps(const struct launch *launch);

/* For a new buffer, image or SVM allocation that there is no memory to follow. */
void shadow_report_unfollowed(size_t size_bytes);

#endif
