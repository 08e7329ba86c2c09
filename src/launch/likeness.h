/* Whether a device's results differ from those of Belay's own by more than rounding can explain.
 *
 * No fixed tolerance serves. A sum that cancels, a float that is cut to a pixel and a count of
 * chaotic iterations all turn the last place into a large difference. So the kernel is run again
 * with every operation made less exact than any device's (compiler/prepare/jitter_rounding.c), and
 * the two sets of errors are compared. Which elements they hit is chance, so it is their sizes that
 * count: rounding explains a device's errors if, for each size, the jittered runs have about as
 * many that are at least about that large. */
#ifndef BELAY_LAUNCH_LIKENESS_H
#define BELAY_LAUNCH_LIKENESS_H

#include "launch/elements.h"

enum { JITTERED_RUNS = 2 };

/* Copies of one block. */
struct comparison {
    const char *input, *reference, *other;
    const char *jittered[JITTERED_RUNS]; /* NULL until they have been run */
    const char *
        padded; /* of a run with other padding; any value is right where it differs. May be NULL. */
    const struct stretches *unset; /* of the reference, where any value is right; may be NULL */
    /* Bytes that the reference has left as they were may have been written by something else. */
    bool is_partial;
    uint64_t tolerance_ulps; /* reals that are so close are equal without more ado */
};

struct difference {
    uint64_t count;  /* of the elements that differ; 0 if rounding explains them all */
    uint64_t first;  /* the element to show: one that rounding is least able to explain */
    uint64_t offset; /* in the block, of a byte of it that differs */
};

struct difference likeness_judge(const struct elements *elements,
                                 const struct comparison *comparison);

#endif
