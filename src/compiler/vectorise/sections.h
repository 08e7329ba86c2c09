/* A section is a stretch of a kernel that suits no lanes, and so runs for one work-item after
 * another while the code around it stays vector code. It holds all that work-items may wait on, as
 * at a lock, and all use of the large private arrays that they roam. */
#ifndef BELAY_COMPILER_VECTORISE_SECTIONS_H
#define BELAY_COMPILER_VECTORISE_SECTIONS_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

bool sections_can_be_made(const struct cfg *cfg);
/* Whether they leave enough of the kernel to be worth vectorising. */
bool sections_leave_enough(const struct unit *unit, const struct cfg *cfg);

#endif
