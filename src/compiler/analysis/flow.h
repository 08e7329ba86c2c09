/* How the lanes of a vector move through a function.
 *
 * Blocks run in the order of their numbers, each for the lanes that have reached it, and only if
 * there are any. A branch on which all lanes agree stays a branch. At one on which they may not,
 * both successors become pending, and the lowest pending block runs next. This is the partial
 * linearisation of Moll and Hack. */
#ifndef BELAY_COMPILER_ANALYSIS_FLOW_H
#define BELAY_COMPILER_ANALYSIS_FLOW_H

#include "compiler/analysis/cfg.h"

struct flow_block {
    bool is_divergent; /* given: whether lanes may disagree on its branch */
    int_list pending; /* the blocks for which other lanes may be waiting while it runs, ascending */
    bool is_join;     /* lanes may reach it at different times, and so with different phi values */
    int mask_source;  /* the first block that certainly runs for the same lanes: often itself */
};

/* Fills in the rest of each of the graph's blocks. May be repeated as more branches prove
 * divergent. */
void flow_find(struct flow_block *flow, const struct cfg *cfg);
bool flow_is_pending(const struct flow_block *flow, int running, int block);
/* The block to try after `running`, once `one` and `other` (or NO_BLOCK) have become pending too.
 */
int flow_next(const struct flow_block *flow, int running, int one, int other);

#endif
