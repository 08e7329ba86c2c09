/* The files that findings go to. No descriptor is kept open: applications close, and then reuse,
 * descriptors that they do not know about. */
#ifndef BELAY_REPORT_OUTPUT_H
#define BELAY_REPORT_OUTPUT_H

#include <sys/types.h>

#include "base/text.h"

/* `pattern` with %p, %r and %% filled in, which the caller frees. NULL when memory runs out. */
char *output_path(const char *pattern, pid_t pid);

/* Appends with a single write, so that processes can share the file. `end` receives the offset just
 * past the text, or -1 if it has none. Says on stderr why it failed, if it does. */
bool output_append(const char *pattern, pid_t pid, const struct text *text, off_t *end);

/* Overwrites `before` at `offset` with `after`, of the same length, if it is still there. */
void output_replace(const char *pattern, pid_t pid, off_t offset, const char *before,
                    const char *after);

#endif
