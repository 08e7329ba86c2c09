/* Tells the uninitialized-read check of what the host gets to see, by a read or a map. */
#ifndef BELAY_RUNTIME_MEMORY_HOST_VIEW_H
#define BELAY_RUNTIME_MEMORY_HOST_VIEW_H

#include "launch/readback.h"
#include "runtime/memory/mem.h"
#include "runtime/queue/command.h"

/* `box` has addresses, and `mem` is NULL for SVM. */
struct readback view_describe(const struct mem *mem, struct box box, const struct callsite *site);

/* Enqueues a map of `box` with these flags, or an unmap of the pointer at which it starts. The
 * request needs only its type, and what it uses. */
cl_int view_enqueue(struct queue *queue, struct command_request request, const struct mem *mem,
                    struct box box, cl_map_flags flags, struct sync sync);

#endif
