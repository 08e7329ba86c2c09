/* Finds the plain loads that only make a first guess for a compare-and-swap, as in
 *
 *     do { seen = *sum; } while (atomic_cmpxchg(sum, seen, add(seen, x)) != seen);
 *
 * A stale guess makes the swap fail, so such a load may meet other work-items' atomics. */
#ifndef BELAY_COMPILER_SHADOW_GUESSES_H
#define BELAY_COMPILER_SHADOW_GUESSES_H

#include "compiler/ir/unit.h"

/* The set of those loads, for the caller to free. Needs: checks, and no watches yet. */
struct map guesses_find(const struct unit *unit);

#endif
