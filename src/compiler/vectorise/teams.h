/* A team is a few work-items that go through a loop together in scalar code, with their
 * instructions interleaved. While one waits for a table look-up or a long chain of arithmetic, the
 * CPU runs the others. Unlike lanes, a team needs no gathers, and no more than two work-items. */
#ifndef BELAY_COMPILER_VECTORISE_TEAMS_H
#define BELAY_COMPILER_VECTORISE_TEAMS_H

#include "compiler/analysis/shape.h"

enum { MAX_TEAM = 4 };

/* How many work-items should go through a loop together: a power of two, at most the width of
 * `shapes`. It is 1 unless all take the same way through the loop, and one alone would mostly wait.
 */
unsigned team_choose_size(const struct shapes *shapes, int header);
/* Whether that is more than 1 for one of the deepest loops. */
bool teams_suit_kernel(const struct shapes *shapes);

/* Adds further members to a copy of the blocks from `header` up to `end`. `copies[0]` is as
 * clone_blocks() has left it. The other maps hold each member's inputs, and get its instructions.
 * `lanes` has each member's bit. */
void team_interleave(struct ir *ir, const struct shapes *shapes, int header, int end,
                     struct map *copies, const LLVMValueRef *lanes, unsigned size);
/* What a member has for a value of the source. */
LLVMValueRef team_value(const struct map *copies, unsigned member, LLVMValueRef value);

#endif
