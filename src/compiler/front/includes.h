/* What a build took from the disk: kept for reports, and noted for the cache. */
#ifndef BELAY_COMPILER_FRONT_INCLUDES_H
#define BELAY_COMPILER_FRONT_INCLUDES_H

#include <time.h>

#include "program/options.h"

struct inclusion {
    const struct options *options;
    struct timespec start; /* before Clang ran */
    struct text *sources;  /* which start as the source and the embedded headers */
    struct text *reply;
};

/* Appends a directive that makes it an error to use a macro whose value the cache cannot know, such
 * as __TIME__. No search of the text would find one that is pasted together. */
void includes_forbid_surroundings(struct text *prelude);

/* `listing` is Clang's list of included files, one a line. It is cut up in place. False if the
 * build must not be cached. */
bool includes_record(const struct inclusion *inclusion, char *listing);

#endif
