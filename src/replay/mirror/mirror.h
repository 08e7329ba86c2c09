/* belay-mirror: runs one launch of a vendor's on Belay's device, for the guard. See
 * launch/mirror.h.
 */
#ifndef BELAY_REPLAY_MIRROR_MIRROR_H
#define BELAY_REPLAY_MIRROR_MIRROR_H

#include "cpu/launch.h"
#include "launch/mirror.h"
#include "launch/value.h"

/* ---- bind.c ---- */

/* A launch's value, as Belay's device takes it. */
struct bound_launch {
    struct launch_request request;
    uint8_t **bases; /* of the blocks */
    uint64_t *old_addresses, *new_addresses;
};

/* Takes the bytes of the blocks. NULL, or why Belay's device cannot run the launch. */
const char *bind_launch(struct launch_value *value, const struct mirror_plan *plan,
                        struct bound_launch *bound);
void bind_put_results(const struct launch_value *value, const struct mirror_plan *plan,
                      const struct bound_launch *bound, struct text *reply);

/* ---- run.c ---- */

/* Appends to the reply all but the results. NULL, or why the launch was not run. */
const char *run_launch(struct bound_launch *bound, const struct mirror_plan *plan,
                       struct text *reply);

#endif
