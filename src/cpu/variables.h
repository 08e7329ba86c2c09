/* A program's own copies of its program-scope variables. Programs of one source share their shared
 * objects, which therefore hold only the initial values. */
#ifndef BELAY_CPU_VARIABLES_H
#define BELAY_CPU_VARIABLES_H

#include "base/array.h"
#include "program/abi.h"

struct variables {
    bool are_made;
    ARRAY(uint8_t *) copies; /* one for each object whose home is the program, in their order */
};

/* Makes them from any of the program's code, unless that is done. False if memory runs out. */
bool variables_ensure(struct variables *variables, const struct abi_kernel *kernel);
void variables_free(struct variables *variables);

#endif
