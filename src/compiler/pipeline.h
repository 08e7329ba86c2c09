/* The passes between a program's bitcode and a kernel's machine code, or its OpenCL C. */
#ifndef BELAY_COMPILER_PIPELINE_H
#define BELAY_COMPILER_PIPELINE_H

#include "compiler/ir/unit.h"

struct pass {
    const char *name;
    void (*run)(struct unit *unit);
    void (*run_on_region)(struct unit *unit, struct region *region); /* instead, on each in turn */
    unsigned conditions;                                             /* all must hold */
};

/* A place in the pipeline. A zeroed one is its start. */
struct pipeline_cursor {
    size_t stage, pass;
    unsigned round, progress;
};

/* The next pass, or NULL after the last or once the unit has failed. */
const struct pass *pipeline_next(struct pipeline_cursor *cursor, const struct unit *unit);
/* Does nothing unless the pass's conditions hold. */
void pipeline_apply(const struct pass *pass, struct unit *unit);

/* Fails the unit if its IR is malformed. LLVM's optimisers can turn such IR into IR that is well
 * formed and wrong, so the pipeline has this before each long run of them. */
void pass_verify(struct unit *unit);

#endif
