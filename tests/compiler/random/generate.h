/* Random kernels whose results do not depend on how a device runs them. */
#ifndef BELAY_TESTS_GENERATE_H
#define BELAY_TESTS_GENERATE_H

#include <stdint.h>

#include "base/text.h"

/* Appends a program with a kernel and a plan for each of `count` seeds. A kernel depends only on
 * its own seed. */
void generate_program(uint64_t first_seed, size_t count, struct text *source);

#endif
