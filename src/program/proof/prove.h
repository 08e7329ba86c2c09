/* Proves the claims of a kernel's sketch for one launch. */
#ifndef BELAY_PROGRAM_PROOF_PROVE_H
#define BELAY_PROGRAM_PROOF_PROVE_H

#include "program/proof/sketch.h"

/* The launch's range in three dimensions. A local size is 0 if the driver chooses it. */
struct proof_range {
    uint64_t offset[3], size[3], local_size[3];
};

/* Sets each of `holds`, by claim, to whether the claim is true of every work-item, whatever is in
 * memory. `inputs` are as the sketch lists them. If memory or patience runs out, none is true.
 * Returns the effort that it took, in units of about 50 nanoseconds. */
uint64_t proof_run(const struct sketch *sketch, const struct proof_range *range,
                   const uint64_t *inputs, bool *holds);

#endif
