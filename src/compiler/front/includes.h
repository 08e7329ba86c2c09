/* What a build took from the disk: kept for reports, and noted for the cache. */
#ifndef BELAY_COMPILER_FRONT_INCLUDES_H
#define BELAY_COMPILER_FRONT_INCLUDES_H

#include <time.h>

#include "program/options.h"

struct inclusion {
    const struct options *options;
    struct timespec start; /* before Clang ran */
    struct text *body;     /* the container's record, which holds the source and embedded headers */
    struct text *reply;
};

/* `listing` is Clang's list of included files, one a line. It is cut up in place. */
void includes_record(const struct inclusion *inclusion, char *listing);

#endif
