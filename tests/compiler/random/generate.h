/* Random kernels whose results do not depend on how a device runs them. */
#ifndef BELAY_TESTS_GENERATE_H
#define BELAY_TESTS_GENERATE_H

#include <stdint.h>

#include "base/text.h"

/* The grammar's indices stay within what these allow. */
enum {
    MAX_ITEMS = 1000,
    MAX_GROUP_ITEMS = 256,
    INPUT_BYTES = 2 << 20,
    OUTPUT_BYTES = 1024 * 17 * 8,
};

struct plan {
    unsigned work_dim;
    size_t offset[3], global[3], local[3]; /* the local size is 0 for the device to choose */
    uint32_t argument;
    bool is_worn; /* to be launched at other sizes first, until it gets code that fits any size */
};

/* Appends the kernel "k<seed>", which needs grammar_prelude, and says how to launch it. */
struct plan generate_kernel(uint64_t seed, struct text *source);

#endif
