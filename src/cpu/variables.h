/* A program's own copies of its program-scope variables. Programs of one source share their shared
 * objects, which therefore hold only the initial values. */
#ifndef BELAY_CPU_VARIABLES_H
#define BELAY_CPU_VARIABLES_H

#include "base/array.h"
#include "program/abi.h"
#include "program/record.h"

struct variables {
    struct bytes saved; /* a record whose CONTAINER_VARIABLE fields replace the initial values */
    bool are_made;
    ARRAY(uint8_t *) copies; /* one for each object whose home is the program, in their order */
};

/* Makes them from any of the program's code, unless that is done. False if memory runs out. */
bool variables_ensure(struct variables *variables, const struct abi_kernel *kernel);
void variables_free(struct variables *variables);

/* Appends one variable's field to such a record. */
void variables_save(struct text *record, const void *variable, size_t size_bytes);

#endif
