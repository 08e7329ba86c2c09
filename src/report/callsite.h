/* Where in the application an OpenCL call was made. */
#ifndef BELAY_REPORT_CALLSITE_H
#define BELAY_REPORT_CALLSITE_H

/* Return addresses without Belay's frames. Equal stacks share one record, which is never freed. */
struct callsite;

/* The application's stack on this thread, or NULL if it cannot be had. Cheap enough for every
 * enqueue; symbols are looked up only when a finding is written. */
const struct callsite *callsite_current(void);

#endif
