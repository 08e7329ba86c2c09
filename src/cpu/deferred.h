/* A launch whose code is still being made when it is enqueued. It takes the best that there is when
 * its turn comes, so that the application goes on meanwhile, and many kernels compile at once. */
#ifndef BELAY_CPU_DEFERRED_H
#define BELAY_CPU_DEFERRED_H

#include "cpu/executable.h"

struct deferred;

/* Copies the request and its arguments. It must not start before `*gate` is open. NULL when memory
 * runs out. */
struct deferred *deferred_create(const struct launch_request *request, const struct choice *choice,
                                 struct gate **gate);
void deferred_destroy(struct deferred *deferred);

/* Needs the pool's lock. NULL on failure. */
struct launch *deferred_start(struct deferred *deferred);
/* After that failure: reports it, since the enqueue has succeeded, and puts it into `why`. */
void deferred_report_failure(const struct deferred *deferred, struct text *why);

#endif
