/* Where in the application an OpenCL call was made. */
#ifndef BELAY_REPORT_CALLSITE_H
#define BELAY_REPORT_CALLSITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CALLSITE_MAX_FRAMES = 24 };

/* Return addresses, innermost first. Equal stacks share one record, which is never freed. */
struct callsite {
    const struct callsite *next_in_bucket;
    uint32_t number; /* counts from 1, in order of first sight */
    uint32_t frame_count;
    void *frames[];
};

/* The application's stack on this thread, or NULL if it cannot be had. Cheap enough for every
 * enqueue; symbols are looked up only when a finding is written. */
const struct callsite *callsite_current(void);

/* The record of any stack. NULL if it is empty, memory runs out or there are too many records. */
const struct callsite *callsite_intern(void *const *frames, size_t count);

/* While a scope is current, its thread's stack is captured at most once. */
struct callsite_scope {
    const struct callsite *site;
    bool is_captured;
};

/* Makes `scope`, which starts zeroed or is NULL, this thread's, and returns the one before. */
struct callsite_scope *callsite_swap_scope(struct callsite_scope *scope);

#endif
