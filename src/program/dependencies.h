/* The files that a build read, or looked for in vain. A cached build holds only while each is as it
 * was. Relative paths stay relative, so a build is shared between folders that look the same. */
#ifndef BELAY_PROGRAM_DEPENDENCIES_H
#define BELAY_PROGRAM_DEPENDENCIES_H

#include "program/record.h"

/* Notes in `reply` what is at `path` now, and appends the file's bytes to the empty `contents`.
 * False if no regular file can be read there. */
bool dependency_add(struct text *reply, const char *path, struct text *contents);

bool dependencies_are_current(struct bytes reply);

#endif
